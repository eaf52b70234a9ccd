package io.keylock.benchmarks.memory;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.benchmarks.memory.CallBenchmark.OwnKeys;
import java.util.concurrent.ThreadLocalRandom;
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

/** As {@link CallBenchmark}, but 95% of the calls are readers. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(MICROSECONDS)
@Fork(2)
@Warmup(iterations = 3, time = 500, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls the set-up.
public class ReadersBenchmark {
    @Param({"KEYLOCK", "COUNTED_MAP"})
    public Library library;

    private Section section;

    private interface Section {
        Body run(String key, boolean reads, Body body);
    }

    @Setup
    public void createSection() {
        CallBenchmark.requireTransactionScope();
        if (library == Library.KEYLOCK) {
            KeyLockManager locks = new InMemoryKeyLockManager();
            section = (key, reads, body) -> reads ? locks.call(LockSpec.of(key).shared(), body) : locks.run(key, body);
        } else {
            section = new CountedReadWriteLocks()::run;
        }
    }

    @Benchmark
    @Threads(1)
    public Body oneThread(OwnKeys keys, Body body) {
        return section.run(keys.next(), reads(), body);
    }

    @Benchmark
    @Threads(32)
    public Body hotKey(Body body) {
        return section.run("order:1", reads(), body);
    }

    private static boolean reads() {
        return ThreadLocalRandom.current().nextInt(20) != 0;
    }
}
