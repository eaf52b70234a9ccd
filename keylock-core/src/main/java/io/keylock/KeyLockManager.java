package io.keylock;

import io.keylock.local.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one backend. An application has one manager for each backend, shared by all its threads: re-entry and
 * deadlock detection end at a manager's edge.
 *
 * <p>A key belongs to the thread that took it, which may take it again. Every method that takes a key throws
 * {@link IllegalArgumentException} for a key that is null, empty or longer than 4,096 characters, and for a negative
 * wait.
 *
 * <p>The default methods suit a test double. A manager that wraps another must forward them too: {@code @KeyLocked} takes
 * its wait, masking and listeners from {@link #settings}.
 */
public interface KeyLockManager extends ExclusiveSection, AutoCloseable {

    /**
     * Takes a key.
     *
     * @param wait how long to wait for it at most; zero asks once
     * @throws KeyLockTimeoutException if it stayed busy
     * @throws KeyLockInterruptedException if the thread is interrupted before or during the wait
     * @throws KeyLockDeadlockException if the wait could never end
     * @throws KeyLockUnavailableException if the backend cannot be reached, or this manager is closed
     */
    KeyLock acquire(String key, Duration wait);

    /** As {@link #acquire(String, Duration)}, but a key that stays busy gives an empty result. Every other failure is still thrown. */
    Optional<KeyLock> tryAcquire(String key, Duration wait);

    /**
     * Takes all the keys or none, in sorted order and each once, so that two such calls never deadlock each other.
     * An empty collection takes nothing.
     *
     * @param keys at most 10,000 distinct keys
     * @param wait for all of them together
     */
    KeyLock acquireAll(Collection<String> keys, Duration wait);

    /** As {@link #acquireAll}, but a key that stays busy gives an empty result. */
    default Optional<KeyLock> tryAcquireAll(Collection<String> keys, Duration wait) {
        try {
            return Optional.of(acquireAll(keys, wait));
        } catch (KeyLockTimeoutException busy) {
            return Optional.empty();
        }
    }

    /** As {@link #acquire(String, Duration)} and {@link #acquireAll}, with all that a call can choose. */
    default KeyLock acquire(LockSpec spec) {
        spec.refusePeriod();
        spec.refuseUnlessPlain(getClass());
        Duration wait = spec.longestWait().orElseGet(() -> settings().waitTimeout());
        return spec.keys().size() == 1 ? acquire(spec.keys().get(0), wait) : acquireAll(spec.keys(), wait);
    }

    /** As {@link #acquire(LockSpec)}, but a key that stays busy, or is {@linkplain LockSpec#oncePer not due}, gives an empty result. */
    default Optional<KeyLock> tryAcquire(LockSpec spec) {
        spec.refuseUnlessPlain(getClass());
        Duration wait = spec.longestWait().orElseGet(() -> settings().waitTimeout());
        return spec.keys().size() == 1 ? tryAcquire(spec.keys().get(0), wait) : tryAcquireAll(spec.keys(), wait);
    }

    /**
     * Checks that the mode or period of such a call can work here, so that a mistake shows at start-up and not at the first run.
     *
     * @throws KeyLockSetupException if it cannot
     */
    default void check(LockSpec spec) {
        spec.refuseUnlessPlain(getClass());
    }

    /** Runs the body under the keys, and returns its result. */
    @SuppressWarnings("try")
    default <T extends @Nullable Object> T call(LockSpec spec, Supplier<T> body) {
        Objects.requireNonNull(body, "body");
        try (KeyLock held = acquire(spec)) {
            return body.get();
        }
    }

    /**
     * Starts the body once it has the keys, and holds them until the body's stage has completed. They belong to this call and
     * not to a thread, and no thread waits for it. The body must not block: it starts on the caller's thread or on one of
     * the manager's.
     *
     * <p>The result completes after the release, as the stage did or with one of {@link #acquire(String, Duration)}'s
     * exceptions, or with {@link KeyLockLostException}. Cancelling it ends a wait. It does not stop work that has started,
     * which keeps its keys.
     *
     * @throws IllegalStateException if the calling thread has a transaction open, which could not keep the keys
     * @throws KeyLockSetupException if this manager or its backend has no such calls
     */
    default <T extends @Nullable Object> CompletableFuture<T> callAsync(
            LockSpec spec, Function<KeyLock, ? extends CompletionStage<T>> body) {
        throw new KeyLockSetupException(
                "The KeyLockManager " + getClass().getName() + " does not support callAsync.",
                "Use one of KeyLock's own managers, or forward callAsync to one.");
    }

    /** Whether this thread holds the key, or keeps it for an open transaction. Does not ask the backend. */
    boolean isHeldByCurrentThread(String key);

    /** Whether this thread holds or keeps any key of this manager. It looks at every held key, so it is not for a hot path. */
    default boolean isAnyHeldByCurrentThread() {
        return heldKeys().stream()
                .anyMatch(held -> !held.isAsync() && held.holder().equals(Thread.currentThread()));
    }

    /**
     * Asks the backend whether this thread's lock still stands. Call it between the steps of a long body.
     *
     * @throws KeyLockLostException if it does not, or the backend cannot confirm it
     * @throws IllegalStateException if this thread has not taken the key
     */
    void ensureHeld(String key);

    /**
     * A number that is greater for each later holder of the key. Empty if the backend issues none, or this thread does
     * not hold the key.
     */
    OptionalLong fencingToken(String key);

    /** The keys that this manager's threads hold now, once for each holder, the oldest first. Not an atomic snapshot. */
    List<HeldKey> heldKeys();

    /** A short lower-case name for metrics, such as {@code memory}, {@code mysql} or {@code redis}. */
    default String backendName() {
        return "custom";
    }

    /** The settings that this manager works by. */
    default KeyLockSettings settings() {
        return KeyLockSettings.defaults();
    }

    /**
     * Refuses newcomers and wakes waiters, both with {@link KeyLockUnavailableException}, and returns at once. Holders
     * finish as usual, and may re-enter their keys.
     */
    @Override
    void close();

    /**
     * Closes this manager and waits for its holders to finish. They may take further keys. Call it before stopping a pool
     * or client that they use.
     *
     * @return false if some were still running when the time was up or the thread was interrupted
     */
    default boolean close(Duration grace) {
        close();
        return new Deadline(grace.isNegative() ? 0 : Deadline.nanosOf(grace))
                .poll(() -> heldKeys().isEmpty());
    }
}
