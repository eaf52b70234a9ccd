package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks.Outcome;
import io.keylock.local.Standing;
import io.keylock.spi.Intervals;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a hold needs beyond its place in the table: nothing in memory, and otherwise a backend's grant. */
interface Grants {
    String name();

    String namespace();

    Duration lease();

    /** Whether a place in the table is all that a key takes. */
    boolean areImplied();

    OfHold of(Hold hold);

    /** Throws {@link KeyLockSetupException} if there is no such store. */
    Intervals intervals();

    /** Throws {@link KeyLockSetupException} if keys cannot be held in that mode. */
    default void require(LockMode mode) {}

    /** Throws {@link KeyLockSetupException} if keys cannot belong to an asynchronous call. */
    default void requireCalls() {}

    /** How many a thread may have. */
    default int limit() {
        return Integer.MAX_VALUE;
    }

    /**
     * Gets the grants of holds that are in the table, without waiting, as far as the first busy key. The other holds leave
     * the table.
     *
     * @return how many it got
     */
    int takeFree(List<OfHold> wanted, Deadline deadline);

    /** Marks those that are lost. */
    default void confirmAll(List<OfHold> held) {}

    /** Gives them back to the backend. Each must still be {@linkplain OfHold#release released}, which then asks nothing. */
    default void releaseAll(List<OfHold> held) {}

    /** The manager is closed. */
    void close();

    /** One hold's grant. Its thread makes every call but those of {@link Standing}. */
    interface OfHold extends Standing {
        /** Gets the grant for a hold that is in the table. Without one, the hold leaves the table. */
        boolean take(Deadline deadline);

        /** For a call that is in the table: whether it still needs a grant. Until its turn, it may be overtaken. */
        default boolean awaitTurn() {
            return false;
        }

        /** Asks for a call's grant, for one turn of its wait. Whatever comes of it, the hold stays unless it is overtaken. */
        default boolean takeInTurn(Deadline turn, Deadline whole, BooleanSupplier goesOn) {
            return true;
        }

        /** Whether a call is still in the table. If so, it stays there until it next awaits a turn. */
        default boolean keepsPlace() {
            return true;
        }

        /** Before {@link #take}: the key should be free this soon after its holder has died. */
        default void limitLease(Duration longest) {}

        /** For a hold that got no key: throws if that is not because the key is busy. */
        default void refuseIfSilent(Outcome wait, Deadline deadline) {}

        /** Throws unless the lock has stood until now. */
        default void confirm() {}

        /**
         * Gives the key back, and leaves the table.
         *
         * @param callerAwaitsOutcome whether a loss may fail the call. It never does once a transaction has committed
         */
        void release(boolean callerAwaitsOutcome);

        /** Whether the transaction, or work outside any if it is null, could go on after the lock has ended. */
        default boolean canBeOutlivedBy(@Nullable Transaction transaction) {
            return false;
        }

        /** A writing transaction has committed under it. */
        default void committed() {}

        /** The backend once failed to confirm it. That is final, whatever it might say later. */
        default boolean isLost() {
            return false;
        }

        default OptionalLong fencingToken() {
            return OptionalLong.empty();
        }
    }
}
