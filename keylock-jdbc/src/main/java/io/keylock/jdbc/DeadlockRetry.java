package io.keylock.jdbc;

import io.keylock.jdbc.transaction.Attempt;
import io.keylock.jdbc.transaction.Causes;
import io.keylock.jdbc.transaction.Deadlocks;
import io.keylock.jdbc.transaction.FinishedTransaction;
import io.keylock.jdbc.transaction.ThreadTransactions;
import io.keylock.spi.TransactionScope.Undo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs work again after a database deadlock, a row-lock timeout or a cycle of keys, with a jittered back-off. Immutable.
 *
 * <p><b>Effects outside the transaction, such as an HTTP call, happen again.</b> Work is repeated only if
 *
 * <ul>
 *   <li>the caller is in no transaction of any manager and has no entities loaded, which a rollback would spoil; and
 *   <li>the attempt rolled back a transaction, committed no writing one, and left none with an unknown outcome, or the
 *       work is declared {@linkplain Builder#repeatable repeatable}.
 * </ul>
 *
 * <p>The last failure comes out as it was thrown, with the first suppressed on it.
 */
public final class DeadlockRetry {
    private static final Logger LOG = System.getLogger(DeadlockRetry.class.getName());
    private static final long FIRST_PAUSE_MILLIS = 40;
    private static final int MOST_DOUBLINGS = 5;

    private final int maxAttempts;
    private final List<Class<? extends Throwable>> retryFor;
    private final boolean repeatable;
    private final List<Consumer<Throwable>> listeners;

    private DeadlockRetry(Builder builder) {
        this.maxAttempts = builder.maxAttempts;
        this.retryFor = List.copyOf(builder.retryFor);
        this.repeatable = builder.repeatable;
        this.listeners = List.copyOf(builder.listeners);
    }

    /** Starts from three attempts. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Runs work that opens its own transaction. With the lock inside, nothing is held between attempts:
     *
     * <pre>{@code
     * retry.run(() -> exclusiveSection.run(key, () -> transactionSection.run(() -> reserve(id, lines))));
     * }</pre>
     */
    public <T extends @Nullable Object> T run(Supplier<T> work) {
        return this.<T, RuntimeException>call(work::get);
    }

    /** As {@link #run(Supplier)}, for work with no result. */
    public void run(Runnable work) {
        run(() -> {
            work.run();
            return true;
        });
    }

    /**
     * As {@link #run(Supplier)}, for work that throws checked exceptions or knows more about its attempts.
     *
     * <p>In an after-commit listener the finished transaction is suspended meanwhile.
     */
    public <T extends @Nullable Object, X extends Throwable> T call(Work<T, X> work) throws X {
        Undo aside = FinishedTransaction.setAside();
        try {
            return attempts(work);
        } finally {
            if (aside != null) {
                aside.undo();
            }
        }
    }

    private <T extends @Nullable Object, X extends Throwable> T attempts(Work<T, X> work) throws X {
        // Asked beforehand, since a rollback empties the persistence context.
        if (maxAttempts == 1 || ThreadTransactions.isInAny() || new SpringTransactionScope().hasEntities()) {
            return work.attempt();
        }
        Throwable first = null;
        for (int number = 1; ; number++) {
            Attempt attempt = ThreadTransactions.startAttempt();
            try (attempt) {
                return work.attempt();
            } catch (Throwable failure) {
                if (number == maxAttempts || !mayRepeat(work, attempt, failure) || !pauseAfter(number)) {
                    if (first != null && first != failure) {
                        failure.addSuppressed(first);
                    }
                    throw failure;
                }
                first = first == null ? failure : first;
                report(number + 1, failure);
                work.retrying(failure);
            }
        }
    }

    /** Logs types alone: a driver's message may quote a row. */
    private void report(int attempt, Throwable failure) {
        LOG.log(
                Level.INFO,
                "Starting attempt " + attempt + " of " + maxAttempts + " after "
                        + failure.getClass().getName());
        for (Consumer<Throwable> listener : listeners) {
            try {
                listener.accept(failure);
            } catch (RuntimeException thrown) {
                LOG.log(
                        Level.WARNING,
                        "A listener for retries threw " + thrown.getClass().getName());
            }
        }
    }

    private boolean mayRepeat(Work<?, ?> work, Attempt attempt, Throwable failure) {
        return Causes.any(failure, this::isRetried)
                && (repeatable || attempt.wasUndone(failure) || !work.started())
                && work.mayRepeat();
    }

    private boolean isRetried(Throwable cause) {
        return Deadlocks.isDeadlock(cause) || retryFor.stream().anyMatch(type -> type.isInstance(cause));
    }

    private static boolean pauseAfter(int attempt) {
        long longest = FIRST_PAUSE_MILLIS << Math.min(attempt - 1, MOST_DOUBLINGS);
        try {
            Thread.sleep(ThreadLocalRandom.current().nextLong(longest / 4, longest + 1));
            return true;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /**
     * Work that may be attempted several times.
     *
     * @param <T> its result
     * @param <X> its checked exception
     */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object, X extends Throwable> {

        /** Makes one attempt. */
        T attempt() throws X;

        /** False if the failed attempt did not get as far as doing anything, and so is safe to repeat. */
        default boolean started() {
            return true;
        }

        /** Asked last before each repeat. False lets the failure out. */
        default boolean mayRepeat() {
            return true;
        }

        /** Told just before each repeat. */
        default void retrying(Throwable failure) {}
    }

    /** Collects the rules of a retry. */
    public static final class Builder {
        private int maxAttempts = 3;
        private final List<Class<? extends Throwable>> retryFor = new ArrayList<>();
        private boolean repeatable;
        private final List<Consumer<Throwable>> listeners = new ArrayList<>();

        private Builder() {}

        /** How often the work runs at most, counting the first time: 3 by default. */
        public Builder maxAttempts(int maxAttempts) {
            if (maxAttempts < 1) {
                throw new IllegalArgumentException(
                        "maxAttempts counts the first attempt, so it is at least 1, but got " + maxAttempts);
            }
            this.maxAttempts = maxAttempts;
            return this;
        }

        /** Adds exception types to retry for, wherever they stand in the chain of causes. */
        @SafeVarargs
        public final Builder retryFor(Class<? extends Throwable>... types) {
            retryFor.addAll(List.of(Objects.requireNonNull(types, "types")));
            return this;
        }

        /** Declares the work safe to repeat whatever an attempt committed. */
        public Builder repeatable(boolean repeatable) {
            this.repeatable = repeatable;
            return this;
        }

        /**
         * Adds a listener that is given the failure just before each repeat, for metrics. An exception from it is logged
         * and otherwise ignored. A {@link io.keylock.KeyLockListener} hears only of the retries of {@code @KeyLocked}.
         */
        public Builder onRetry(Consumer<Throwable> listener) {
            listeners.add(Objects.requireNonNull(listener, "listener"));
            return this;
        }

        /** Returns the retry. */
        public DeadlockRetry build() {
            return new DeadlockRetry(this);
        }
    }
}
