package io.keylock.benchmarks.memory;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keylock.spi.TransactionScope;
import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;

/** Calls of {@code run(key, body)} in a microsecond, summed over the threads. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(MICROSECONDS)
@Fork(2)
@Warmup(iterations = 3, time = 500, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls the set-up.
public class CallBenchmark {
    @Param
    public Library library;

    private BiFunction<String, Body, Body> section;

    @Setup
    public void createSection() {
        requireTransactionScope();
        section = library.newSection();
    }

    static void requireTransactionScope() {
        if (ServiceLoader.load(TransactionScope.class).findFirst().isEmpty()) {
            throw new IllegalStateException("Without keylock-jdbc on the class path, KeyLock would look too fast");
        }
    }

    @Benchmark
    @Threads(1)
    public Body oneThread(OwnKeys keys, Body body) {
        return section.apply(keys.next(), body);
    }

    @Benchmark
    @Threads(2)
    public Body disjointKeys(OwnKeys keys, Body body) {
        return section.apply(keys.next(), body);
    }

    @Benchmark
    @Threads(8)
    public Body hotKey(Body body) {
        return section.apply("order:1", body);
    }

    /** 1,024 keys that no other thread uses, taken in turn. They are built beforehand, so their hashes are cached. */
    @State(Scope.Thread)
    public static class OwnKeys {
        private static final int COUNT = 1024;

        private final String[] keys = new String[COUNT];
        private int turn;

        @Setup
        public void build(ThreadParams thread) {
            Arrays.setAll(keys, i -> "order:" + (thread.getThreadIndex() * COUNT + i));
        }

        String next() {
            return keys[turn++ & (COUNT - 1)];
        }
    }
}
