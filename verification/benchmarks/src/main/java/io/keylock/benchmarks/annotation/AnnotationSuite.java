package io.keylock.benchmarks.annotation;

import static io.keylock.benchmarks.report.Target.atMost;

import io.keylock.benchmarks.report.Figure;
import io.keylock.benchmarks.report.Jmh;
import io.keylock.benchmarks.report.Plan;
import io.keylock.benchmarks.report.Report;
import io.keylock.benchmarks.report.Suite;
import java.util.Map;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;

/** The workloads of the annotation, and their targets. */
public final class AnnotationSuite implements Suite {
    private static final String TIME = "ns/call";
    private static final String BYTES = "bytes/call";

    @Override
    public void run(Plan plan, Report report) throws RunnerException {
        report.describe("argument", "One thread takes 1,024 ids in turn, with the key `#id`.");
        measure(plan, report, "argument", 0.2);

        report.describe("path", "The same, with the key `#order.customer.id`.");
        measure(plan, report, "path", 0.25);
    }

    private static void measure(Plan plan, Report report, String workload, double share) throws RunnerException {
        for (Subject subject : Subject.values()) {
            if (plan.includes(workload, subject.label())) {
                RunResult run = Jmh.run(plan, AdviceBenchmark.class, workload, Map.of("subject", subject.name()));
                Result<?> time = run.getPrimaryResult();
                report.add(new Figure(workload, subject.label(), TIME, time.getScore(), time.getScoreError()));
                report.add(new Figure(workload, subject.label(), BYTES, (double) Jmh.bytesPerOperation(run)));
            }
        }
        compare(report, workload, Subject.KEYLOCKED, share);
        compare(report, workload, Subject.KEYLOCKED_METRICS, 0.45);
    }

    private static void compare(Report report, String workload, Subject subject, double share) {
        double ratio = report.value(workload, subject.label(), TIME)
                / report.value(workload, Subject.CACHEABLE_HIT.label(), TIME);
        report.judge(workload, "time, " + subject.label() + " / cacheable-hit", ratio, atMost(share));
    }
}
