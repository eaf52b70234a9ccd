package io.keylock.benchmarks.sql;

import java.time.Duration;
import java.util.List;

/** One instance of an application that locks its keys in one way. */
interface Instance {
    /** How long every subject waits for a key: KeyLock's default. */
    Duration WAIT = Duration.ofSeconds(10);

    /** Takes the counter's key, increments the counter in a transaction, and gives the key back. */
    void increment(int id) throws Exception;

    /** Takes all the keys, until the same thread closes the result. */
    AutoCloseable hold(List<String> keys) throws Exception;
}
