package io.keylock.benchmarks.memory;

import static io.keylock.benchmarks.report.Target.atLeast;
import static io.keylock.benchmarks.report.Target.atMost;

import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Jmh;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;

/** The workloads of the in-memory manager, and their targets. */
public final class MemorySuite implements Suite {
    private static final String CALLS = "million calls/s";
    private static final String BYTES = "bytes/call";
    private static final String TIME = "ns/key";
    private static final String BEFORE = "heap before, KiB";
    private static final String DURING = "heap while held, KiB";
    private static final String AFTER = "heap after, KiB";

    private static final int FEW = 10_000;
    private static final int MANY = 100_000;

    @Override
    public void run(Plan plan, Report report) throws RunnerException {
        report.describe("one-thread", "One thread takes 1,024 keys in turn.");
        measureCalls(plan, report, "one-thread", "oneThread");
        compare(report, "one-thread", Library.GUAVA_STRIPED, 0.8);
        compare(report, "one-thread", Library.COUNTED_MAP, 3);
        compare(report, "one-thread", Library.JKEYLOCKMANAGER, 3);
        report.judge("one-thread", BYTES, report.value("one-thread", Library.KEYLOCK.subject(), BYTES), atMost(32));

        report.describe("disjoint-keys", "Two threads take 1,024 keys each, and share none.");
        measureCalls(plan, report, "disjoint-keys", "disjointKeys");
        compare(report, "disjoint-keys", Library.COUNTED_MAP, 3);

        report.describe("hot-key", "Eight threads take one key.");
        measureCalls(plan, report, "hot-key", "hotKey");
        compare(report, "hot-key", Library.COUNTED_MAP, 3);

        report.describe("readers", "As one-thread, but 95% of the calls are readers.");
        measureReaders(plan, report, "readers", "oneThread");

        report.describe("readers-hot-key", "32 threads take one key, and 95% of the calls are readers.");
        measureReaders(plan, report, "readers-hot-key", "hotKey");

        report.describe("many-keys", "One thread takes keys until it holds them all, then gives them back.");
        measureGrowth(plan, report, "many-keys", HashCodes.ORDINARY);

        report.describe("equal-hashes", "As many-keys, but all keys have one hash code.");
        measureGrowth(plan, report, "equal-hashes", HashCodes.EQUAL);
    }

    private static void measureCalls(Plan plan, Report report, String workload, String method) throws RunnerException {
        measureCalls(plan, report, workload, CallBenchmark.class, method, Library.values());
    }

    private static void measureReaders(Plan plan, Report report, String workload, String method)
            throws RunnerException {
        measureCalls(plan, report, workload, ReadersBenchmark.class, method, Library.KEYLOCK, Library.COUNTED_MAP);
        compare(report, workload, Library.COUNTED_MAP, 1);
    }

    private static void measureCalls(
            Plan plan, Report report, String workload, Class<?> benchmark, String method, Library... libraries)
            throws RunnerException {
        for (Library library : libraries) {
            String subject = library.subject();
            if (plan.includes(workload, subject)) {
                RunResult run = Jmh.run(plan, benchmark, method, Map.of("library", library.name()));
                Result<?> calls = run.getPrimaryResult();
                report.add(new Figure(workload, subject, CALLS, calls.getScore(), calls.getScoreError()));
                report.add(new Figure(workload, subject, BYTES, (double) Jmh.bytesPerOperation(run)));
            }
        }
    }

    private static void compare(Report report, String workload, Library peer, double times) {
        double ratio = report.value(workload, Library.KEYLOCK.subject(), CALLS)
                / report.value(workload, peer.subject(), CALLS);
        report.judge(workload, "calls, keylock / " + peer.subject(), ratio, atLeast(times));
    }

    private static void measureGrowth(Plan plan, Report report, String workload, HashCodes hashCodes)
            throws RunnerException {
        for (int count : List.of(FEW, MANY)) {
            String subject = subject(count);
            if (plan.includes(workload, subject)) {
                Map<String, String> parameters =
                        Map.of("hashCodes", hashCodes.name(), "count", Integer.toString(count));
                Result<?> time = Jmh.run(plan, ManyKeysBenchmark.class, "holdAll", parameters)
                        .getPrimaryResult();
                report.add(new Figure(workload, subject, TIME, time.getScore() / count, time.getScoreError() / count));

                RetainedHeap heap = RetainedHeap.measure(hashCodes, count);
                report.add(new Figure(workload, subject, BEFORE, heap.before() / 1024.0));
                report.add(new Figure(workload, subject, DURING, heap.during() / 1024.0));
                report.add(new Figure(workload, subject, AFTER, heap.after() / 1024.0));
            }
        }
        String many = subject(MANY);
        double growth = report.value(workload, many, TIME) / report.value(workload, subject(FEW), TIME);
        report.judge(workload, "time a key, 100,000 / 10,000 keys", growth, atMost(3));

        double before = report.value(workload, many, BEFORE);
        double kept = (report.value(workload, many, AFTER) - before) / (report.value(workload, many, DURING) - before);
        report.judge(workload, "% of the memory for 100,000 keys kept afterwards", Math.max(0, 100 * kept), atMost(1));
    }

    private static String subject(int count) {
        return count + "-keys";
    }
}
