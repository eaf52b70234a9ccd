package io.keylock.benchmarks.bulk;

import static io.keylock.benchmarks.report.Target.atLeast;
import static io.keylock.benchmarks.report.Target.atMost;

import io.keylock.benchmarks.bulk.Inserts.Fault;
import io.keylock.benchmarks.bulk.Inserts.Row;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import io.keylock.jdbc.bulk.BulkInsertSafeExecutor;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Times one transaction of many rows, some of them bad. The ways take turns, and the median round counts. */
public final class BulkSuite implements Suite {
    private static final String UNIT = "ms";
    private static final String KEYLOCK = "keylock";
    private static final String PER_ROW = "savepoint-per-row";
    private static final String PLAIN = "plain-batch";
    private static final int ROWS = 10_000;

    /** Its warnings are still put together, but would bury the report. A logger keeps its level only while it is held. */
    private static final Logger SKIPS = Logger.getLogger(BulkInsertSafeExecutor.class.getName());

    private record Way(String subject, Consumer<List<Row>> insert) {}

    @Override
    public void run(Plan plan, Report report) throws SQLException {
        SKIPS.setLevel(Level.SEVERE);
        try (MySqlDatabase database = new MySqlDatabase()) {
            Inserts inserts = new Inserts(database.newPool(1, "&rewriteBatchedStatements=true"));
            Way keyLock = new Way(KEYLOCK, inserts::keyLock);
            Way perRow = new Way(PER_ROW, inserts::savepointPerRow);
            Way plain = new Way(PLAIN, inserts::plainBatch);
            for (int i = 0; i < 6; i++) {
                Fault fault = List.of(Fault.values()).get(i % 3);
                inserts.time(keyLock.insert(), Inserts.rows(ROWS, 200, fault, i), 200);
                inserts.time(perRow.insert(), Inserts.rows(2_000, 200, fault, i), 200);
            }
            Rounds rounds = new Rounds(plan, report, inserts);

            String none = rounds.measure(ROWS, 0, Fault.TOO_LONG, 21, keyLock, plain);
            report.judge(none, "time, keylock / plain-batch", ratio(report, none, KEYLOCK, PLAIN), atMost(1.1));
            int[] bad = {10, 100, 1_000};
            double[] speedUp = {12, 5, 1.5};
            for (int i = 0; i < bad.length; i++) {
                for (Fault fault : List.of(Fault.DUPLICATE, Fault.CHECK)) {
                    String some = rounds.measure(ROWS, bad[i], fault, 5, keyLock, perRow);
                    report.judge(
                            some,
                            "time, " + PER_ROW + " / keylock",
                            ratio(report, some, PER_ROW, KEYLOCK),
                            atLeast(speedUp[i]));
                }
                // These have no forecast, and so show what a rehearsal costs.
                rounds.measure(ROWS, bad[i], Fault.TOO_LONG, 3, keyLock, perRow);
            }
            rounds.measure(ROWS, 1, Fault.DUPLICATE, 3, keyLock, perRow);
            String all = rounds.measure(ROWS, ROWS, Fault.DUPLICATE, 3, keyLock, perRow);
            report.judge(all, "time, keylock / " + PER_ROW, ratio(report, all, KEYLOCK, PER_ROW), atMost(1.2));
            for (int share : new int[] {0, 100}) {
                String many = rounds.measure(10 * ROWS, 10 * share, Fault.TOO_LONG, 3, keyLock);
                double growth = report.value(many, KEYLOCK, UNIT)
                        / 10
                        / report.value(workload(ROWS, share, Fault.TOO_LONG), KEYLOCK, UNIT);
                report.judge(many, "time a row, 100,000 / 10,000 rows", growth, atMost(1.5));
            }
        }
    }

    private static String workload(int rows, int bad, Fault fault) {
        return bad + "-" + (bad == 0 ? "bad" : fault.label) + "-of-" + rows;
    }

    private static double ratio(Report report, String workload, String subject, String peer) {
        return report.value(workload, subject, UNIT) / report.value(workload, peer, UNIT);
    }

    private record Rounds(Plan plan, Report report, Inserts inserts) {

        /** Returns the workload's name. Each round has its bad rows in other places, the same for every way. */
        String measure(int count, int bad, Fault fault, int fullRounds, Way... all) {
            String workload = workload(count, bad, fault);
            List<Way> ways = Arrays.stream(all)
                    .filter(way -> plan.includes(workload, way.subject()))
                    .toList();
            int rounds = plan.quick() ? 1 : fullRounds;
            double[][] millis = new double[ways.size()][rounds];
            for (int round = 0; round < rounds; round++) {
                List<Row> rows = Inserts.rows(count, bad, fault, round);
                for (int turn = 0; turn < ways.size(); turn++) {
                    int way = (turn + round) % ways.size();
                    millis[way][round] = inserts.time(ways.get(way).insert(), rows, bad);
                }
            }
            for (int way = 0; way < ways.size(); way++) {
                Arrays.sort(millis[way]);
                report.add(new Figure(workload, ways.get(way).subject(), UNIT, millis[way][rounds / 2]));
            }
            return workload;
        }
    }
}
