package io.keylock.spi;

import io.keylock.spi.TransactionScope.Transaction;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A key that a backend has granted. Unless it is an {@linkplain LockRequest#call asynchronous call's}, its holder's thread makes every call, with the interrupt flag cleared. */
public interface Grant {

    /**
     * Asks the server whether the lock has stood without a break since it was granted.
     *
     * @throws Exception if that cannot be told, which counts as a loss
     */
    boolean confirm() throws Exception;

    /**
     * Gives the key back, once. Whatever happens, the server must not keep the lock for ever.
     *
     * @return whether the lock had stood until now
     * @throws Exception if that cannot be told, which counts as a loss
     */
    boolean release() throws Exception;

    /**
     * Offers the key to the next waiter in this JVM without asking the server. It is called in place of {@link #release}
     * when there is one, and must not block. Unless the holder has committed, the result is first confirmed. A backend that does this bounds the run, so that other instances get a turn.
     *
     * @return the next holder's grant, which ends this one; or null to have this one released
     */
    default @Nullable Grant passOn() {
        return null;
    }

    /**
     * Called first on a grant from {@link #passOn}, by the thread that gets it. It must neither block nor throw. A thread's grant
     * goes only to a thread, and not to one that {@linkplain LockBackend#callerMayGoFirst may go first}; a call's only to a call.
     */
    default void takeOver() {}

    /** Whether the transaction cannot commit unless this lock stands, and so needs no {@link #confirm}. */
    default boolean guards(Transaction transaction) {
        return false;
    }

    /** A number that is greater than that of every earlier grant of the key, if the backend issues one. */
    default OptionalLong fencingToken() {
        return OptionalLong.empty();
    }
}
