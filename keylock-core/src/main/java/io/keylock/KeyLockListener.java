package io.keylock;

import io.keylock.spi.LockMode;
import java.time.Duration;

/**
 * Hears what a manager's threads do, for metrics and traces. Add one with {@link KeyLockSettings.Builder#listener}.
 *
 * <p>Every call comes on the thread concerned (for {@code callAsync} on any, one after another), often while it holds the key, so a listener must be quick and take no key
 * itself. What it throws is logged once and otherwise ignored.
 */
@FunctionalInterface
public interface KeyLockListener {

    /**
     * A thread starts to ask for a key. One that was free in memory it may have already. Re-entry is not reported.
     *
     * @param backend such as {@code memory}, {@code mysql} or {@code redis}
     * @param key as it was given, never masked. Put only {@link Keys#typeOf} in a metric
     * @return what is told the rest of this request
     */
    Request requested(String backend, String key);

    /** What a manager calls, for a listener that tells the modes apart. By default it calls the other. */
    default Request requested(String backend, String key, LockMode mode) {
        return requested(backend, key);
    }

    /** A {@code @KeyLocked} method of that key type is about to run again after the failure. */
    default void retrying(String backend, String type, Throwable failure) {}

    /** A call of that key type with {@link LockSpec#oncePer} was skipped: it was not due, or its key was busy. */
    default void skipped(String backend, String type) {}

    /** One request. It is either refused, or acquired and later released, each exactly once. */
    interface Request {

        /** The thread has the key. For one that was free in memory, the wait may be given as zero. */
        default void acquired(Duration waited) {}

        /** The wait has ended without the key. */
        default void refused(Refusal reason, Duration waited) {}

        /** The lock was found lost. It comes at most once, before {@link #released}. */
        default void lost() {}

        /** The key has been given back, after any transaction that kept it. Its next holder may already have it. */
        default void released(Duration held) {}
    }

    /** Why a request ended without its key. */
    enum Refusal {
        /** The key stayed busy, which the caller takes for an answer, as {@code tryAcquire} does. */
        BUSY,
        /** {@link KeyLockTimeoutException}. */
        TIMEOUT,
        /** {@link KeyLockDeadlockException}. */
        DEADLOCK,
        /** {@link KeyLockInterruptedException}, or an asynchronous call that was cancelled. */
        INTERRUPTED,
        /** {@link KeyLockUnavailableException}, or any other failure. */
        UNAVAILABLE
    }
}
