package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.spi.Intervals.Reading;
import java.time.Duration;

/** When work that runs once in so many milliseconds is due. */
record Period(long millis) {
    private static final Duration LONGEST = Duration.ofDays(36_525);

    static Period of(Duration period) {
        if (requireNonNull(period, "period").compareTo(Duration.ofMillis(1)) < 0 || period.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("A period lasts from 1 ms to 100 years, but got " + period + ".");
        }
        return new Period(period.toMillis());
    }

    boolean isDue(Reading reading) {
        return reading.now() >= reading.notBefore() || isOutdated(reading);
    }

    /**
     * The time to store for a run that starts now. It is a tolerance short of a period away, so that an early tick is not
     * missed. It is also nearly a period after the last one, so that callers who ask all the time use that tolerance
     * only once. The thousandth allows for a scheduler whose clock runs faster than the server's.
     */
    long next(Reading reading) {
        long start = reading.now() - Math.min(millis / 4, Math.max(millis / 10, 1_000));
        return (isOutdated(reading) ? start : Math.max(start, reading.notBefore() - millis / 1_000)) + millis;
    }

    /** Half, so that a run which dies in the first half of its period has let go by the next. */
    Duration longestLease() {
        return Duration.ofMillis(millis).dividedBy(2);
    }

    /** The period has been shortened, or the clock set back. */
    private boolean isOutdated(Reading reading) {
        return reading.notBefore() > reading.now() + millis;
    }
}
