package io.keylock.spi;

import org.jspecify.annotations.Nullable;

/**
 * How a manager learns of the calling thread's transactions. keylock-jdbc provides Spring's through
 * {@link java.util.ServiceLoader}. Every method speaks of the calling thread.
 */
public interface TransactionScope {

    /** True if there is neither an open transaction nor anything read earlier. Asked for every key: keep it cheap. */
    boolean isIdle();

    /** The open transaction, the same object for as long as it lasts, or null. Asked at every release. */
    @Nullable
    Transaction current();

    /** Says what may have been read already that a lock cannot refresh, and the remedy. Null if nothing. */
    @Nullable
    String earlierReads();

    /** Tells the participant of each transaction that begins or commits, until {@link #unwatch}. */
    void watch(Participant participant);

    /** Undoes {@link #watch}. */
    void unwatch(Participant participant);

    /** An open transaction. */
    interface Transaction {

        /** Tells the participant of this transaction's commit and of its end. */
        void enlist(Participant participant);

        /** An outer transaction on another resource, which work inside this one can still write to, or null. */
        @Nullable
        Transaction enclosing();
    }

    /** A held key's interest in transactions. */
    interface Participant {

        /** A transaction that may write is about to suspend another on the same resource. Throws to prevent it. */
        void beforeBegin();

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
    }
}
