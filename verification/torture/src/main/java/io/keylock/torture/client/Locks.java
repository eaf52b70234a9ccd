package io.keylock.torture.client;

import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** A subject's locks. */
interface Locks {
    /** For the peers, which have no default, and for permits. */
    Duration WAIT = Duration.ofSeconds(1);

    /** Runs the work under the keys, which come sorted. It throws if it does not get them. */
    void run(List<String> keys, boolean hasty, Runnable work) throws Exception;

    /** The token to stamp, if the subject follows the fencing recipe. */
    default OptionalLong token(String key) {
        return OptionalLong.empty();
    }

    /** Shuts down while threads still ask for keys, and returns whether all holders have finished. */
    default boolean close(Duration grace) {
        return true;
    }
}
