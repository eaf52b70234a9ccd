package io.keylock.spi;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a manager learns of the calling thread's transactions. keylock-jdbc provides Spring's through
 * {@link java.util.ServiceLoader}. Every method speaks of the calling thread.
 */
public interface TransactionScope {
    /**
     * True if there is no open transaction, nothing read earlier and no commit in doubt. Asked for every key: keep it
     * cheap.
     */
    boolean isIdle();

    /** The open transaction, the same object for as long as it lasts, or null. Asked at every release. */
    @Nullable
    Transaction current();

    /** Tells the participant of each transaction that begins or commits, until {@link #unwatch}. */
    void watch(Participant participant);

    /** Undoes {@link #watch}. */
    void unwatch(Participant participant);

    /**
     * In the callbacks of a transaction that has ended, hides that transaction, so that work gets one of its own.
     *
     * @return what brings it back, or null if there is none
     */
    default @Nullable Undo setFinishedAside() {
        return null;
    }

    /** Takes the guards of keys that were taken after a transaction began or entities were loaded. */
    default void guard(Collection<? extends Participant> participants) {}

    /** The snapshots that open transactions already read through, or null if there are none. */
    default @Nullable Snapshots snapshots() {
        return null;
    }

    /** Whether a persistence context has entities, which it would return in place of current rows. */
    default boolean hasEntities() {
        return false;
    }

    /**
     * Makes loaded entities and session caches show current rows, but for those that read through the given snapshots.
     *
     * @return null, or why that cannot be done and the remedy
     */
    default @Nullable String refresh(@Nullable Snapshots except) {
        return null;
    }

    /**
     * The thread's commits that were sent and not answered, or null if there are none. It completes once none of them
     * can still take effect, and is the same object until there is another.
     */
    default @Nullable CompletableFuture<?> commitInDoubt() {
        return null;
    }

    /** Ends a change to the thread's state. */
    @FunctionalInterface
    interface Undo {
        /** Ends it. */
        void undo();
    }

    /** The snapshots that transactions had at one moment. */
    interface Snapshots {
        /** Whether work on the thread could still read through one of them. */
        boolean areInUse();

        /** Makes each use of their transactions throw the refusal. Work in other transactions goes on. */
        Undo forbid(Supplier<RuntimeException> refusal);
    }

    /** An open transaction. */
    interface Transaction {
        /** Tells the participant of this transaction's commit and of its end. */
        void enlist(Participant participant);

        /** An outer transaction on another resource, which work inside this one can still write to, or null. */
        @Nullable
        Transaction enclosing();

        /** Whether it has committed or rolled back, although its callbacks may still be running. */
        default boolean isFinished() {
            return false;
        }
    }

    /** A held key's interest in transactions. */
    interface Participant {
        /** A transaction that may write is about to suspend another on the same resource. Throws to prevent it. */
        void beforeBegin();

        /**
         * The guard that a transaction must take before it reads, or null if it cannot outlive the lock.
         *
         * @param transaction null for reads outside any
         */
        @Nullable
        Guard guardFor(@Nullable Transaction transaction);

        /**
         * Whether {@link #beforeCommit} has anything to check. If so, pending writes are flushed first.
         *
         * @param transaction the one that is about to commit, or null if it is not known
         */
        boolean checksCommit(@Nullable Transaction transaction);

        /** A transaction is about to commit. Throws to roll it back. */
        void beforeCommit();

        /** A transaction that may have written has committed. */
        void afterCommit();

        /** A transaction that this was enlisted in has ended, whichever way. Never throws. */
        void afterEnd(Transaction transaction);

        /** Equal for participants that are best dealt with together. */
        Group group();
    }

    /** Participants of one backend. */
    interface Group {
        /** In place of each one's {@link Participant#beforeCommit}. */
        void beforeCommit(List<Participant> members);

        /** Before each one's {@link Participant#afterEnd}. Never throws. */
        void beforeEnd(Transaction transaction, List<Participant> members);
    }

    /**
     * The database's own lock for a key, which a transaction holds on its connection. A holder that has lost the key
     * keeps its guard until its transaction has ended, so the next holder cannot read before that.
     */
    interface Guard {
        /** The key. Keep it out of messages. */
        String key();

        /** How the key is held. Guards that are not exclusive do not exclude each other. */
        default LockMode mode() {
            return LockMode.EXCLUSIVE;
        }

        /** The backend's {@linkplain LockBackend#namespace namespace}. */
        String namespace();

        /** The backend's {@linkplain LockBackend#lease lease}. */
        default Duration lease() {
            return Duration.ofSeconds(50);
        }

        /** What the call has left of its wait. */
        Duration patience();

        /** The exception for a guard that stayed busy, or for the given failure to ask for it. */
        RuntimeException refusal(@Nullable Exception cause);
    }
}
