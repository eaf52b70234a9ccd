package io.keylock.spi;

/**
 * A backend's store for work that runs once a period: for each key, the time before which it must not start again. Times are
 * the server's, in milliseconds since 1970. An entry outlives the application, and is dropped some time after its time has passed.
 */
public interface Intervals {
    /** The time of a key that has no entry. */
    long NONE = 0;

    /** A key's time, or {@link #NONE}, and the server's clock when it was read. */
    record Reading(long notBefore, long now) {}

    /** Reads the key's current time. The calling thread may or may not hold the key. */
    Reading read(String key) throws Exception;

    /**
     * Stores a key's next time, unless another has been stored since the reading. The calling thread holds the key, and
     * its work has not started. The work's own failure must not undo it.
     *
     * @return whether it was stored
     */
    boolean advance(String key, Reading seen, long notBefore) throws Exception;
}
