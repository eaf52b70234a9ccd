package io.keylock;

import java.time.Duration;
import java.util.Objects;

/** The wait of one call, on the monotonic clock. */
final class Deadline {
    /** About 146 years, so that a wait "for ever" overflows no sum. */
    private static final Duration LONGEST = Duration.ofNanos(Long.MAX_VALUE / 2);

    private final long start = System.nanoTime();
    private final long waitNanos;

    Deadline(long waitNanos) {
        this.waitNanos = waitNanos;
    }

    static long nanosOf(Duration wait) {
        if (Objects.requireNonNull(wait, "wait").isNegative()) {
            throw new IllegalArgumentException("A wait must not be negative, but got " + wait + ". Zero asks once.");
        }
        return (wait.compareTo(LONGEST) > 0 ? LONGEST : wait).toNanos();
    }

    long remainingNanos() {
        return waitNanos - (System.nanoTime() - start);
    }

    Duration waited() {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
