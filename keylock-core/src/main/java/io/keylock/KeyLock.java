package io.keylock;

/** One acquisition of one or more keys. Use it in a try-with-resources statement. */
public interface KeyLock extends AutoCloseable {

    /**
     * Gives the keys back, or keeps them until the thread's open transaction has ended. A second call does nothing.
     *
     * @throws IllegalStateException if called by another thread than the one that took the keys
     * @throws KeyLockLostException if a key turns out to have been lost and no transaction committed under it
     */
    @Override
    void close();
}
