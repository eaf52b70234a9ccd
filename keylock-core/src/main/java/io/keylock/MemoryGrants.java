package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.spi.Intervals;
import java.time.Duration;
import java.util.List;

/** Whoever is in the table has the key, and cannot lose it. */
record MemoryGrants(LocalLocks locks, Intervals intervals) implements Grants {
    @Override
    public String name() {
        return "memory";
    }

    @Override
    public String namespace() {
        return "";
    }

    @Override
    public Duration lease() {
        return Duration.ZERO;
    }

    @Override
    public boolean areImplied() {
        return true;
    }

    @Override
    public OfHold of(Hold hold) {
        return new OfHold() {
            @Override
            public boolean take(Deadline deadline) {
                return locks.staysUnlessClosed(hold);
            }

            @Override
            public void release(boolean callerAwaitsOutcome) {
                locks.release(hold);
            }
        };
    }

    @Override
    public int takeFree(List<OfHold> wanted, Deadline deadline) {
        return wanted.size();
    }

    @Override
    public void close() {}
}
