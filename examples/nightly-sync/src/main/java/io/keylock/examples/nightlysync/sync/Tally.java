package io.keylock.examples.nightlysync.sync;

import io.keylock.jdbc.bulk.SkipReason;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.stereotype.Component;

/** Counts for the demo's report. A real job would leave this to its metrics. */
@Component
public class Tally {
    private final AtomicInteger finished = new AtomicInteger();
    private final AtomicInteger deadlocks = new AtomicInteger();
    private final AtomicInteger retries = new AtomicInteger();
    private final AtomicInteger failures = new AtomicInteger();
    private final Map<Long, Map<SkipReason, Integer>> skipped = new ConcurrentHashMap<>();
    private final ThreadLocal<Boolean> attempted = ThreadLocal.withInitial(() -> false);

    /** Wraps the work of one transaction. */
    <T> T attempt(Supplier<T> work) {
        if (attempted.get()) {
            retries.incrementAndGet();
        }
        attempted.set(true);
        try {
            return work.get();
        } catch (PessimisticLockingFailureException deadlock) {
            deadlocks.incrementAndGet();
            throw deadlock;
        }
    }

    /** Wraps all attempts at one customer. A failure does not stop the job. */
    void customer(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException failure) {
            failures.incrementAndGet();
        } finally {
            attempted.remove();
            finished.incrementAndGet();
        }
    }

    void skipped(long scheduleId, Map<SkipReason, Integer> byReason) {
        // Overlapping runs skip the same rows, which count once.
        if (!byReason.isEmpty()) {
            skipped.put(scheduleId, byReason);
        }
    }

    /** The customers that a run has synced or given up. */
    public int finished() {
        return finished.get();
    }

    /** Returns the counts, and starts again from zero. */
    public Counts take() {
        Map<SkipReason, Integer> byReason = new EnumMap<>(SkipReason.class);
        skipped.values().forEach(one -> one.forEach((reason, count) -> byReason.merge(reason, count, Integer::sum)));
        skipped.clear();
        finished.set(0);
        return new Counts(byReason, deadlocks.getAndSet(0), retries.getAndSet(0), failures.getAndSet(0));
    }

    /** What a night's runs met. */
    public record Counts(Map<SkipReason, Integer> skipped, int deadlocks, int retries, int failures) {}
}
