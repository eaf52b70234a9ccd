package io.keylock;

import java.util.OptionalLong;

/** One acquisition of one or more keys. Use it in a try-with-resources statement. */
public interface KeyLock extends AutoCloseable {

    /**
     * Asks the backend whether all its locks still stand. That blocks, except in memory.
     *
     * @throws KeyLockLostException if one does not, or the backend cannot confirm it
     * @throws IllegalStateException if the keys have been given back, or belong to another thread
     */
    default void ensureHeld() {
        throw new UnsupportedOperationException(getClass().getName() + " cannot confirm its locks");
    }

    /** As {@link KeyLockManager#fencingToken}, for one of its keys. */
    default OptionalLong fencingToken(String key) {
        return OptionalLong.empty();
    }

    /**
     * Gives the keys back, or keeps them until the thread's open transaction has ended. A second call does nothing.
     *
     * @throws IllegalStateException if called by another thread than the one that took the keys, or in {@code callAsync}
     * @throws KeyLockLostException if a key turns out to have been lost and no transaction committed under it
     */
    @Override
    void close();
}
