package io.keylock.stress;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** What the races share. jcstress makes a state for each sample, so all use one manager and each has its own keys. */
final class Race {
    static final KeyLockManager LOCKS = new InMemoryKeyLockManager();

    /** Far longer than any holder here keeps a key: only a waiter that nobody woke gets to the end of it. */
    static final long LONG_WAIT_NANOS = 10_000_000_000L;

    static final Duration LONG_WAIT = Duration.ofNanos(LONG_WAIT_NANOS);

    /** Once a waiter has been first for a millisecond, a release hands it the key. */
    static final Duration PAST_BARGING = Duration.ofNanos(1_200_000);

    private static final AtomicLong SAMPLES = new AtomicLong();

    private Race() {}

    static String newKey() {
        return "race:" + SAMPLES.incrementAndGet();
    }

    /** Asks for the list, since {@code tryAcquire} would re-enter a key that was left with the arbiter's own thread. */
    static boolean isFree(String key) {
        return LOCKS.heldKeys().stream().noneMatch(held -> held.key().equals(key));
    }

    @SuppressWarnings("ThreadPriorityCheck") // On a busy machine the other actor may need this core.
    static void await(BooleanSupplier condition) {
        for (int spins = 0; !condition.getAsBoolean(); spins++) {
            if (spins < 1000) {
                Thread.onSpinWait();
            } else {
                Thread.yield();
            }
        }
    }

    /** Spins, because parking is too coarse to aim at another thread's next step. */
    static void pause(long nanos) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos) {
            Thread.onSpinWait();
        }
    }

    /** A time up to the limit, with every order of magnitude as likely, so that samples sweep near and far windows. */
    static long anyScaleUpTo(long nanos) {
        return (long) Math.pow((double) nanos, ThreadLocalRandom.current().nextDouble());
    }
}
