package io.keylock;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.spi.Intervals;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** The times of one manager. A write sweeps out old entries when their number has doubled, or a minute has passed. */
final class MemoryIntervals implements Intervals {
    private static final long SWEEP_MILLIS = 60_000;

    private record Entry(long notBefore, long keptUntil) {}

    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final LongSupplier clock;

    @GuardedBy("this")
    private long sweptAt;

    @GuardedBy("this")
    private long survivors;

    MemoryIntervals(LongSupplier clock) {
        this.clock = clock;
    }

    @Override
    public Reading read(String key) {
        Entry entry = entries.get(key);
        return new Reading(entry == null ? NONE : entry.notBefore(), clock.getAsLong());
    }

    @Override
    public synchronized boolean advance(String key, Reading seen, long notBefore) {
        Reading current = read(key);
        if (current.notBefore() != NONE && current.notBefore() != seen.notBefore()) {
            return false;
        }
        long now = current.now();
        if (entries.size() > 2 * survivors || Math.abs(now - sweptAt) > SWEEP_MILLIS) {
            entries.values().removeIf(entry -> entry.keptUntil() < now);
            survivors = entries.size();
            sweptAt = now;
        }
        // The next run's time is counted from this one, so it is kept for as long again.
        entries.put(key, new Entry(notBefore, notBefore + (notBefore - now)));
        return true;
    }
}
