package io.keylock.benchmarks.redis;

import static io.keylock.benchmarks.redis.Subject.KEYLOCK;
import static io.keylock.benchmarks.redis.Subject.REDIS_LOCK_REGISTRY;
import static io.keylock.benchmarks.redis.Subject.RLOCK;
import static io.keylock.benchmarks.redis.Subject.RPERMITEXPIRABLESEMAPHORE;
import static io.keylock.benchmarks.redis.Subject.RREADWRITELOCK;
import static io.keylock.benchmarks.report.Target.atLeast;
import static io.keylock.benchmarks.report.Target.atMost;

import io.keylock.benchmarks.load.Latencies;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.Outcome;
import io.keylock.benchmarks.load.Rounds;
import io.keylock.benchmarks.load.WarmUp;
import io.keylock.benchmarks.redis.Workload.Body;
import io.keylock.benchmarks.redis.Workloads.Holding;
import io.keylock.benchmarks.redis.Workloads.Turn;
import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/** The workloads of the Redis backend, and their targets. */
public final class RedisSuite implements Suite {
    private static final String CALLS = "calls/s";
    private static final String COMMANDS = "commands/call";
    private static final String STATEMENTS = "statements/call";
    private static final String WAIT_P99 = "wait p99, ms";
    private static final String WAIT_LONGEST = "longest wait, ms";
    private static final String SHARE = "smaller instance's share, %";
    private static final String FAILED = "failed calls";
    private static final String LOST = "lost keys";
    private static final String TAKING = "taking them all, ms";

    private static final String HELD = "held-keys";
    private static final int HELD_KEYS = 10_000;
    private static final Duration HELD_LEASE = Duration.ofSeconds(3);

    /** Each takes long, and the fair lock is renewed by the same watchdog as {@code RLock}. */
    private static final List<Subject> HOLDERS = List.of(KEYLOCK, RLOCK, REDIS_LOCK_REGISTRY);

    @Override
    public void run(Plan plan, Report report) throws Exception {
        List<Workload> chosen = Stream.of(Workload.values())
                .filter(workload ->
                        !subjects(plan, workload.label(), workload.subjects()).isEmpty())
                .toList();
        List<Subject> all = Stream.concat(
                        chosen.stream()
                                .filter(workload -> !workload.standsApart())
                                .flatMap(workload -> subjects(plan, workload.label(), workload.subjects()).stream()),
                        subjects(plan, HELD, HOLDERS).stream())
                .distinct()
                .toList();
        if (all.isEmpty() && chosen.isEmpty()) {
            return;
        }
        try (RedisServer server = RedisServer.start();
                Workloads workloads = new Workloads(server)) {
            String redis = " Redis " + version(server) + ".";
            Run run = new Run(plan, report, workloads);
            if (!all.isEmpty()) {
                run.warmUp(all);
            }
            for (Workload workload : chosen) {
                if (workload.body != Body.TRANSACTION) {
                    run.measure(workload, redis);
                }
            }
            List<Workload> transactions = chosen.stream()
                    .filter(workload -> workload.body == Body.TRANSACTION)
                    .toList();
            if (!transactions.isEmpty()) {
                try (MySqlDatabase database = new MySqlDatabase()) {
                    workloads.use(database);
                    Workload first = transactions.get(0);
                    List<Subject> warmed = subjects(plan, first.label(), first.subjects());
                    database.syncCommits(false);
                    WarmUp.untilCompiled(plan, () -> run.warmUp(first, warmed, Duration.ofSeconds(5)));
                    database.syncCommits(true);
                    for (Workload workload : transactions) {
                        run.measure(workload, redis + " " + database.describe() + ".");
                    }
                }
            }
            run.heldKeys(redis);
        }
    }

    private static List<Subject> subjects(Plan plan, String workload, List<Subject> candidates) {
        return candidates.stream()
                .filter(subject -> plan.includes(workload, subject.label()))
                .toList();
    }

    private static String version(RedisServer server) {
        return String.valueOf(server.command("INFO", "server")).replaceFirst("(?s).*redis_version:(\\S+).*", "$1");
    }

    private static final class Run {
        private final Plan plan;
        private final Report report;
        private final Workloads workloads;
        private final Duration turn;

        Run(Plan plan, Report report, Workloads workloads) {
            this.plan = plan;
            this.report = report;
            this.workloads = workloads;
            this.turn = Duration.ofMillis(plan.quick() ? 200 : 400);
        }

        /** Mostly with one thread, which leaves a core to the compiler. */
        void warmUp(List<Subject> subjects) throws Exception {
            System.err.println("Warming up");
            WarmUp.untilCompiled(plan, () -> {
                warmUp(Workload.DISTINCT_KEYS, subjects, Duration.ofSeconds(3));
                warmUp(Workload.HOT_ROUND_TRIP_2, subjects, Duration.ofSeconds(1));
                warmUp(Workload.ONE_THREAD, subjects, Duration.ofSeconds(3));
            });
        }

        void warmUp(Workload workload, List<Subject> subjects, Duration total) throws Exception {
            Duration each = total.dividedBy(subjects.size() * (plan.quick() ? 4L : 1L));
            Rounds.run(1, subjects, subject -> workloads.call(subject, workload, each));
        }

        /** Without contention the subjects are closer to each other than one round is to the next. */
        private int rounds(Workload workload) {
            if (plan.quick()) {
                return 1;
            }
            return switch (workload) {
                case ONE_THREAD, DISTINCT_KEYS, ONE_THREAD_TRANSACTION -> 9;
                default -> 3;
            };
        }

        void measure(Workload workload, String servers) throws Exception {
            String name = workload.label();
            List<Subject> subjects = subjects(plan, name, workload.subjects());
            if (workload.standsApart()) {
                warmUp(workload, subjects, Duration.ofSeconds(4));
            }
            System.err.println("Measuring " + name);
            report.describe(name, workload.description() + servers);

            if (workload == Workload.ONE_THREAD_TRANSACTION) {
                for (Subject subject : subjects) {
                    add(name, subject, STATEMENTS, workloads.statementsPerCall(subject, workload, turn.dividedBy(2)));
                }
            }
            // First, so that it also warms up this workload's own paths.
            Map<Subject, List<Double>> commands =
                    Rounds.run(1, subjects, subject -> workloads.commandsPerCall(subject, workload, turn.dividedBy(2)));
            Rounds.run(rounds(workload), subjects, subject -> workloads.call(subject, workload, turn))
                    .forEach((subject, turns) -> {
                        System.err.println("  " + subject.label() + ", " + CALLS + " in each round: "
                                + turns.stream()
                                        .map(one -> Math.round(one.rate()))
                                        .toList());
                        add(name, subject, CALLS, Rounds.median(turns, Turn::rate));
                        add(
                                name,
                                subject,
                                COMMANDS,
                                commands.getOrDefault(subject, List.of()).get(0));
                        addWaits(workload, subject, turns);
                        addFailures(name, subject, turns);
                    });
            judge(workload);
        }

        void heldKeys(String servers) throws InterruptedException {
            report.describe(
                    HELD,
                    "One thread holds 10,000 keys through three leases of " + HELD_LEASE.toSeconds() + " s." + servers);
            for (Subject subject : subjects(plan, HELD, HOLDERS)) {
                System.err.println("Measuring " + HELD + "/" + subject.label());
                Holding holding = workloads.hold(subject, HELD_KEYS, HELD_LEASE, HELD_LEASE.multipliedBy(3));
                add(HELD, subject, LOST, holding.lost());
                add(HELD, subject, TAKING, holding.takeNanos() / 1e6);
            }
            report.judge(HELD, LOST, value(HELD, KEYLOCK, LOST), atMost(0));
        }

        private void judge(Workload workload) {
            String name = workload.label();
            switch (workload) {
                case ONE_THREAD -> {
                    report.judge(name, COMMANDS, value(name, KEYLOCK, COMMANDS), atMost(2));
                    compare(name, RLOCK, 0.95);
                }
                case DISTINCT_KEYS -> {
                    compare(name, RLOCK, 1.25);
                    compare(name, REDIS_LOCK_REGISTRY, 1);
                }
                case HOT_ROUND_TRIP_1, HOT_ROUND_TRIP_2 -> {
                    compare(name, RLOCK, 1.8);
                    double lower = value(name, RLOCK, WAIT_P99) / value(name, KEYLOCK, WAIT_P99);
                    report.judge(name, "wait p99, rlock / keylock", lower, atLeast(5));
                    if (workload.instances > 1) {
                        report.judge(name, SHARE, value(name, KEYLOCK, SHARE), atLeast(40));
                    }
                }
                case HOT_EMPTY_1, HOT_EMPTY_2 -> compare(name, RLOCK, 4);
                case READERS -> {
                    compare(name, RREADWRITELOCK, 1);
                    double lower = value(name, RREADWRITELOCK, WAIT_P99) / value(name, KEYLOCK, WAIT_P99);
                    report.judge(name, "writers' wait p99, rreadwritelock / keylock", lower, atLeast(1));
                }
                case ASYNC_DISTINCT_KEYS -> compare(name, Subject.RLOCKREACTIVE, 1);
                case ASYNC_ONE_KEY -> compare(name, Subject.RLOCKREACTIVE, 2);
                case PERMITS -> compare(name, RPERMITEXPIRABLESEMAPHORE, 1);
                case ONE_THREAD_TRANSACTION -> compare(name, RLOCK, 0.8);
                case HOT_TRANSACTION_1, HOT_TRANSACTION_2 -> compare(name, RLOCK, 1);
            }
            report.judge(name, FAILED, value(name, KEYLOCK, FAILED), atMost(0));
        }

        // Barging starves a few calls while the many pass at once, and so can hide from the p99. The longest shows it.
        private void addWaits(Workload workload, Subject subject, List<Turn> turns) {
            Latencies waits = new Latencies();
            turns.forEach(one -> waits.addAll(one.waits()));
            add(workload.label(), subject, WAIT_P99, waits.percentileMicros(99) / 1000);
            add(workload.label(), subject, WAIT_LONGEST, waits.percentileMicros(100) / 1000);
            if (workload.instances > 1) {
                add(workload.label(), subject, SHARE, Rounds.median(turns, Run::smallestShare));
            }
        }

        private void addFailures(String workload, Subject subject, List<Turn> turns) {
            List<Throwable> failures =
                    Outcome.sum(turns.stream().map(Turn::calls).toList()).failures();
            add(workload, subject, FAILED, failures.size());
            if (!failures.isEmpty()) {
                System.err.println(workload + "/" + subject.label() + ": a call failed with " + failures.get(0));
            }
        }

        private void compare(String workload, Subject peer, double times) {
            double ratio = value(workload, KEYLOCK, CALLS) / value(workload, peer, CALLS);
            report.judge(workload, "calls, keylock / " + peer.label(), ratio, atLeast(times));
        }

        private void add(String workload, Subject subject, String unit, double value) {
            report.add(new Figure(workload, subject.label(), unit, value));
        }

        private double value(String workload, Subject subject, String unit) {
            return report.value(workload, subject.label(), unit);
        }

        private static double smallestShare(Turn turn) {
            LongSummaryStatistics served =
                    turn.served().stream().mapToLong(Long::longValue).summaryStatistics();
            return 100.0 * served.getMin() / Math.max(served.getSum(), 1);
        }
    }
}
