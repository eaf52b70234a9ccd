package io.keylock.benchmarks.redis;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.springframework.transaction.PlatformTransactionManager;

/** One instance of an application that locks its keys in one way, through a Redis client of its own. */
interface Instance extends AutoCloseable {
    /** How long every subject waits for a key: KeyLock's default. */
    Duration WAIT = Duration.ofSeconds(10);

    /** Takes the key, runs the body, and gives the key back. */
    void run(String key, Runnable body) throws Exception;

    /** As {@link #run}, beside other readers. */
    default void read(String key, Runnable body) throws Exception {
        throw new UnsupportedOperationException("This subject has no shared lock");
    }

    /** As {@link #run}, with one of the key's {@link Workload#PERMITS_OF_A_KEY} permits. */
    default void runWithPermit(String key, Runnable body) throws Exception {
        throw new UnsupportedOperationException("This subject has no permits");
    }

    /** As {@link #run}, with a lock that belongs to no thread. */
    default CompletableFuture<?> runAsync(String key, Runnable body) {
        throw new UnsupportedOperationException("This subject has no asynchronous lock");
    }

    /** Takes the key if it is free. The same thread runs the result to give it back, which throws if it was lost. */
    Optional<Runnable> tryHold(String key);

    /** Runs work in a transaction on the calling thread, as this subject's users do. */
    Executor transactions(PlatformTransactionManager manager);

    @Override
    void close();
}
