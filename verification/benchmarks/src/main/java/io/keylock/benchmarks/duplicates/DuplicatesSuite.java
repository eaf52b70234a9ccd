package io.keylock.benchmarks.duplicates;

import static io.keylock.benchmarks.report.Target.atMost;

import io.keylock.benchmarks.duplicates.Orders.Turn;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.Rounds;
import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** What each way of meeting duplicates costs, and the statements of {@code IdempotentSection} itself. */
public final class DuplicatesSuite implements Suite {
    private static final String UNCONTENDED = "uncontended";
    private static final String STATEMENTS = "statements/call";
    private static final int COUNTED_CALLS = 100;

    /** How many callers send each order: 0%, 50% and 95% of the calls are then duplicates. */
    private static final List<Integer> COPIES = List.of(1, 2, 20);

    @Override
    public void run(Plan plan, Report report) throws Exception {
        try (MySqlDatabase database = new MySqlDatabase();
                Application application = new Application(database)) {
            Orders orders = new Orders(database, application.stock());
            List<Subject> warmed = application.subjects().stream()
                    .filter(subject ->
                            COPIES.stream().anyMatch(copies -> plan.includes(workload(copies), subject.label())))
                    .toList();
            int rounds = plan.quick() ? 1 : 3;
            Duration turn = Duration.ofMillis(plan.quick() ? 300 : 600);

            System.err.println("Warming up");
            database.syncCommits(false);
            Rounds.run(plan.quick() ? 1 : 11, warmed, subject -> orders.send(subject, 2, turn));
            database.syncCommits(true);

            for (int copies : COPIES) {
                String workload = workload(copies);
                List<Subject> subjects = warmed.stream()
                        .filter(subject -> plan.includes(workload, subject.label()))
                        .toList();
                System.err.println("Measuring " + workload);
                report.describe(
                        workload,
                        Orders.THREADS + " threads; each order is sent by " + copies + " at once. "
                                + database.describe() + ".");
                Rounds.run(rounds, subjects, subject -> orders.send(subject, copies, turn))
                        .forEach((subject, turns) -> add(report, workload, subject.label(), turns));
            }
            if (plan.includes(UNCONTENDED, Application.SECTION)) {
                countTheSectionsStatements(database, application, report);
            }
        }
    }

    private static String workload(int copies) {
        return 100 * (copies - 1) / copies + "%-duplicates";
    }

    private static void add(Report report, String workload, String subject, List<Turn> turns) {
        report.add(new Figure(workload, subject, "calls/s", Rounds.median(turns, Turn::rate)));
        report.add(new Figure(workload, subject, "rollbacks/100 calls", 100 * perCall(turns, Turn::rollbacks)));
        report.add(new Figure(workload, subject, STATEMENTS, perCall(turns, Turn::statements)));
    }

    private static double perCall(List<Turn> turns, ToLongFunction<Turn> total) {
        return (double) turns.stream().mapToLong(total).sum()
                / turns.stream().mapToLong(Turn::calls).sum();
    }

    private static void countTheSectionsStatements(MySqlDatabase database, Application application, Report report) {
        IntConsumer call = key -> application.section().run("empty:" + key, "fingerprint", () -> "result");
        double control = statementsPerCall(database, key -> application.runEmptyTransaction());
        double newKey = statementsPerCall(database, call);
        double replay = statementsPerCall(database, call);

        report.describe(UNCONTENDED, "One thread calls IdempotentSection with a body that sends no statement.");
        report.add(new Figure(UNCONTENDED, "an empty transaction", STATEMENTS, control));
        report.add(new Figure(UNCONTENDED, "a new key", STATEMENTS, newKey));
        report.add(new Figure(UNCONTENDED, "a replay", STATEMENTS, replay));
        report.judge(UNCONTENDED, "statements added for a new key", newKey - control, atMost(3));
        report.judge(UNCONTENDED, "statements added for a replay", replay - control, atMost(2));
    }

    private static double statementsPerCall(MySqlDatabase database, IntConsumer call) {
        long before = database.statements();
        IntStream.range(0, COUNTED_CALLS).forEach(call);
        return (database.statements() - before - 1.0) / COUNTED_CALLS;
    }
}
