package io.keylock.benchmarks.load;

import io.keylock.benchmarks.report.Plan;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** A warm-up that lasts as long as the JIT compiler is busy. On few cores, its work would otherwise count as the subjects'. */
public final class WarmUp {

    private static final Duration LONGEST = Duration.ofSeconds(60);
    private static final double QUIET_SHARE = 0.05;

    /** A turn for each subject. */
    public interface Round {
        /** Takes some seconds. */
        void run() throws Exception;
    }

    private WarmUp() {}

    /** Repeats the round. A quick plan has one. */
    public static void untilCompiled(Plan plan, Round round) throws Exception {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long start = System.nanoTime();
        double share;
        do {
            long began = System.nanoTime();
            long compiled = compiler.getTotalCompilationTime();
            round.run();
            share = (compiler.getTotalCompilationTime() - compiled) * 1e6 / (System.nanoTime() - began);
        } while (!plan.quick() && share > QUIET_SHARE && System.nanoTime() - start < LONGEST.toNanos());
        System.err.printf(
                "Warm after %.0f s, with the compiler %.0f%% busy%n", (System.nanoTime() - start) / 1e9, 100 * share);
    }
}
