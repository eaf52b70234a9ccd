package io.keylock.benchmarks.sql;

import static io.keylock.benchmarks.report.Target.atLeast;
import static io.keylock.benchmarks.report.Target.atMost;
import static io.keylock.benchmarks.sql.Subject.BY_HAND_ONE_CONNECTION;
import static io.keylock.benchmarks.sql.Subject.JDBC_LOCK_REGISTRY;
import static io.keylock.benchmarks.sql.Subject.KEYLOCK;
import static io.keylock.benchmarks.sql.Subject.LOCAL_LOCK;

import io.keylock.benchmarks.load.Database;
import io.keylock.benchmarks.load.Outcome;
import io.keylock.benchmarks.load.Rounds;
import io.keylock.benchmarks.load.WarmUp;
import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import io.keylock.benchmarks.sql.Workloads.Alone;
import io.keylock.benchmarks.sql.Workloads.Crowd;
import io.keylock.benchmarks.sql.Workloads.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** The workloads of a backend that locks in a database, and their targets. */
public final class SqlSuite implements Suite {
    private static final String CALLS = "calls/s";
    private static final String STATEMENTS = "statements/call";
    private static final String FAILED = "failed calls";
    private static final String CALL_P99 = "call p99, ms";
    private static final String CALL_LONGEST = "longest call, ms";
    private static final String QUERY_P99 = "other queries' p99, us";
    private static final String QUERY_LONGEST = "longest other query, us";
    private static final String DRAIN = "release to last call's end, ms";

    private static final String UNCONTENDED = "uncontended";
    private static final String HOT = "hot-key";
    private static final String DISTINCT = "distinct-keys";
    private static final String HELD = "held-elsewhere";
    private static final String HOT_NO_SYNC = "no-sync-hot-key";
    private static final String DISTINCT_NO_SYNC = "no-sync-distinct-keys";
    private static final String IDLE = "idle";

    private static final int THREADS = 64;
    private static final Duration WARM_UP_TURN = Duration.ofMillis(400);

    private final Product product;

    /** The suite on that database. */
    public SqlSuite(Product product) {
        this.product = product;
    }

    @Override
    public void run(Plan plan, Report report) throws Exception {
        List<Subject> all = Stream.of(UNCONTENDED, HOT, DISTINCT, HELD, HOT_NO_SYNC, DISTINCT_NO_SYNC)
                .flatMap(workload -> subjects(plan, workload).stream())
                .distinct()
                .toList();
        if (all.isEmpty()) {
            return;
        }
        try (Database database = product.start()) {
            Run run = new Run(plan, report, new Workloads(product, database));
            database.syncCommits(false);
            run.warmUp(all);

            database.syncCommits(true);
            String server = " " + database.describe() + ".";
            report.describe(UNCONTENDED, "One thread takes 200 keys in turn." + server);
            run.uncontended();
            report.describe(HOT, "64 threads take one key." + server);
            run.hotKey(HOT);
            report.describe(DISTINCT, "64 threads take a key each." + server);
            run.distinctKeys(DISTINCT);
            report.describe(HELD, "200 threads wait for 200 keys that another instance holds." + server);
            run.heldElsewhere();

            // A slow disk hides the lock's cost, and punishes a peer that commits more often.
            database.syncCommits(false);
            server = " " + database.describe() + ".";
            report.describe(HOT_NO_SYNC, "As hot-key, but commits do not wait for the disk." + server);
            run.hotKey(HOT_NO_SYNC);
            report.describe(DISTINCT_NO_SYNC, "As distinct-keys, but commits do not wait for the disk." + server);
            run.distinctKeys(DISTINCT_NO_SYNC);
        }
    }

    private List<Subject> subjects(Plan plan, String workload) {
        List<Subject> subjects = switch (workload) {
            case HOT_NO_SYNC, DISTINCT_NO_SYNC ->
                List.of(KEYLOCK, JDBC_LOCK_REGISTRY, BY_HAND_ONE_CONNECTION, LOCAL_LOCK);
            case HELD ->
                Stream.of(Subject.values())
                        .filter(subject -> subject != LOCAL_LOCK)
                        .toList();
            default -> List.of(Subject.values());
        };
        return subjects.stream()
                .filter(subject -> plan.includes(workload, subject.label(product)))
                .toList();
    }

    private final class Run {
        private final Plan plan;
        private final Report report;
        private final Workloads workloads;
        private final int rounds;
        private final Duration turn;

        Run(Plan plan, Report report, Workloads workloads) {
            this.plan = plan;
            this.report = report;
            this.workloads = workloads;
            this.rounds = plan.quick() ? 1 : 7;
            this.turn = Duration.ofMillis(plan.quick() ? 400 : 500);
        }

        /** Mostly with few threads, which leaves the compiler a core. With many, the lock on two connections would stall. */
        void warmUp(List<Subject> subjects) throws Exception {
            System.err.println("Warming up");
            WarmUp.untilCompiled(
                    plan,
                    () -> Rounds.run(1, subjects, subject -> {
                        workloads.alone(subject, WARM_UP_TURN);
                        workloads.crowd(subject, 3, thread -> 0, WARM_UP_TURN);
                        if (subject != Subject.BY_HAND_TWO_CONNECTIONS) {
                            workloads.crowd(subject, THREADS, thread -> thread, WARM_UP_TURN.dividedBy(4));
                        }
                        return workloads.crowd(subject, 2, thread -> thread, WARM_UP_TURN);
                    }));
        }

        void uncontended() throws Exception {
            measure(UNCONTENDED, subject -> workloads.alone(subject, turn)).forEach((subject, turns) -> {
                Outcome calls = sum(turns, Alone::calls);
                double statements =
                        (double) turns.stream().mapToLong(Alone::statements).sum();
                add(UNCONTENDED, subject, CALLS, Rounds.median(turns, Alone::rate));
                if (statements > 0) {
                    add(UNCONTENDED, subject, STATEMENTS, statements / calls.acknowledged());
                }
                addFailures(UNCONTENDED, subject, calls);
            });
            compareWithPeers(UNCONTENDED, 0.9);
            double more = value(UNCONTENDED, KEYLOCK, STATEMENTS) - value(UNCONTENDED, LOCAL_LOCK, STATEMENTS);
            report.judge(UNCONTENDED, "statements more than the transaction alone", more, atMost(2));
        }

        void hotKey(String workload) throws Exception {
            List<Outcome> idle = new ArrayList<>();
            addCrowds(workload, measure(workload, subject -> {
                if (subject == KEYLOCK) {
                    idle.add(workloads.idle(turn));
                }
                return crowd(subject, thread -> 0);
            }));
            if (!idle.isEmpty()) {
                addQueries(workload, IDLE, Outcome.sum(idle));
            }
            compareWithPeers(workload, 1);
            compare(workload, LOCAL_LOCK, 0.85);
            report.judge(workload, FAILED, value(workload, KEYLOCK, FAILED), atMost(0));
            double slowdown = value(workload, KEYLOCK, QUERY_P99) / report.value(workload, IDLE, QUERY_P99);
            report.judge(workload, "other queries' p99, keylock / idle", slowdown, atMost(3));
        }

        void distinctKeys(String workload) throws Exception {
            addCrowds(workload, measure(workload, subject -> crowd(subject, thread -> thread)));
            compareWithPeers(workload, product == Product.MYSQL ? 0.95 : 0.9);
            report.judge(workload, FAILED, value(workload, KEYLOCK, FAILED), atMost(0));
        }

        void heldElsewhere() throws Exception {
            measure(HELD, subject -> workloads.waitForOtherInstance(subject, Duration.ofSeconds(1)))
                    .forEach((subject, turns) -> {
                        addQueries(HELD, subject.label(product), sum(turns, Waiting::queries));
                        add(HELD, subject, DRAIN, Rounds.median(turns, waiting -> waiting.drainNanos() / 1e6));
                        addFailures(HELD, subject, sum(turns, Waiting::calls));
                    });
            report.judge(HELD, "other queries' p99, ms", value(HELD, KEYLOCK, QUERY_P99) / 1000, atMost(50));
        }

        private <R> Map<Subject, List<R>> measure(String workload, Rounds.Turn<Subject, R> oneTurn) throws Exception {
            List<Subject> subjects = subjects(plan, workload);
            if (!subjects.isEmpty()) {
                System.err.println("Measuring " + workload);
            }
            return Rounds.run(rounds, subjects, oneTurn);
        }

        private Crowd crowd(Subject subject, IntUnaryOperator counter) throws InterruptedException {
            return workloads.crowd(subject, THREADS, counter, turn);
        }

        private void addCrowds(String workload, Map<Subject, List<Crowd>> results) {
            results.forEach((subject, turns) -> {
                Outcome calls = sum(turns, Crowd::calls);
                add(workload, subject, CALLS, Rounds.median(turns, Crowd::rate));
                add(workload, subject, CALL_P99, calls.latencies().percentileMicros(99) / 1000);
                add(workload, subject, CALL_LONGEST, calls.latencies().percentileMicros(100) / 1000);
                addFailures(workload, subject, calls);
                addQueries(workload, subject.label(product), sum(turns, Crowd::queries));
            });
        }

        private void addFailures(String workload, Subject subject, Outcome calls) {
            add(workload, subject, FAILED, calls.failures().size());
            explain(workload + "/" + subject.label(product) + ": a call", calls);
        }

        // A stall holds up only the one query under way, and so can hide from the p99. The longest shows it.
        private void addQueries(String workload, String subject, Outcome queries) {
            report.add(
                    new Figure(workload, subject, QUERY_P99, queries.latencies().percentileMicros(99)));
            report.add(new Figure(
                    workload, subject, QUERY_LONGEST, queries.latencies().percentileMicros(100)));
            explain(workload + "/" + subject + ": another query", queries);
        }

        private void compareWithPeers(String workload, double ofHandWritten) {
            compare(workload, BY_HAND_ONE_CONNECTION, ofHandWritten);
            compare(workload, JDBC_LOCK_REGISTRY, 2);
        }

        private void compare(String workload, Subject peer, double times) {
            double ratio = value(workload, KEYLOCK, CALLS) / value(workload, peer, CALLS);
            report.judge(workload, "calls, keylock / " + peer.label(product), ratio, atLeast(times));
        }

        private void add(String workload, Subject subject, String unit, double value) {
            report.add(new Figure(workload, subject.label(product), unit, value));
        }

        private double value(String workload, Subject subject, String unit) {
            return report.value(workload, subject.label(product), unit);
        }

        private static void explain(String what, Outcome outcome) {
            outcome.failures().stream()
                    .findFirst()
                    .ifPresent(failure -> System.err.println(what + " failed with " + failure));
        }

        private static <R> Outcome sum(List<R> turns, Function<R, Outcome> part) {
            return Outcome.sum(turns.stream().map(part).toList());
        }
    }
}
