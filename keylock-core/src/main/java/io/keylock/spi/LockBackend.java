package io.keylock.spi;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A server that grants keys to one instance of an application at a time. Re-entry, the queue in this JVM, transactions
 * and error messages are the manager's, so a backend is asked for each key by one thread at a time, and never for a key
 * that the manager already has. Its {@code toString} says in a few words where the locks are.
 */
public interface LockBackend extends AutoCloseable {

    /** A short lower-case name for messages and metrics, such as {@code mysql}. */
    String name();

    /**
     * Takes the key on the calling thread. Asks at least once, and again for as long as the request {@linkplain
     * LockRequest#mayWait may wait}. Unless it returns a grant, it leaves no lock behind.
     *
     * @return null if the key stayed busy
     * @throws io.keylock.KeyLockDeadlockException if the server found a cycle
     * @throws Exception if the server could not be asked, or must not be trusted. Its message is shown to the user
     */
    @Nullable
    Grant acquire(LockRequest request) throws Exception;

    /**
     * Takes further keys of one call together, without waiting. The thread has just got the key before them by {@link
     * #acquire}, and will wait in the same way for the first that this leaves out. So it must keep none that comes after a
     * busy one, and none at all if it throws. By default it takes none.
     *
     * @return the grants of the first so many requests, in their order
     */
    default List<Grant> acquireFree(List<LockRequest> requests) throws Exception {
        return List.of();
    }

    /**
     * As {@link Grant#confirm} for several of the calling thread's grants, within the time that one would be given.
     *
     * @return for each, whether it has stood
     * @throws Exception if that cannot be told, which counts as the loss of all
     */
    default List<Boolean> confirmAll(List<Grant> grants) throws Exception {
        List<Boolean> stood = new ArrayList<>(grants.size());
        for (Grant grant : grants) {
            stood.add(grant.confirm());
        }
        return stood;
    }

    /**
     * As {@link Grant#release} for several of the calling thread's grants, within the time that one would be given. All are
     * given back, whatever fails.
     *
     * @return for each, whether it had stood
     * @throws Exception if that cannot be told, which counts as the loss of all
     */
    default List<Boolean> releaseAll(List<Grant> grants) throws Exception {
        List<Boolean> stood = new ArrayList<>(grants.size());
        Exception first = null;
        for (Grant grant : grants) {
            try {
                stood.add(grant.release());
            } catch (Exception trouble) {
                first = first == null ? trouble : first;
            }
        }
        if (first != null) {
            throw first;
        }
        return stood;
    }

    /**
     * Its store for work that runs once a period, or null if it has none. It is asked for at start-up, and only if such work is
     * declared, so it may connect to find what would fail the first run.
     *
     * @throws io.keylock.KeyLockSetupException if the store is not set up
     */
    default @Nullable Intervals intervals() {
        return null;
    }

    /**
     * Whether it grants {@link LockMode#SHARED}: false by default, and the manager then refuses such calls. In the modes that
     * are not exclusive, several threads of one manager may ask for a key and hold it at once, each with a grant of its own.
     * Neither they nor exclusive callers of other instances may starve.
     */
    default boolean sharesKeys() {
        return false;
    }

    /** The most permits that it grants for one key: by default 0, for none. */
    default int mostPermits() {
        return 0;
    }

    /**
     * Whether it grants keys to {@linkplain LockRequest#call asynchronous calls}: false by default, and the manager then
     * refuses them. Such a wait comes as several requests, on the manager's own threads. Its grant is confirmed and released
     * on any thread, so it must not be tied to the one that asked. It may throw a setup exception, to say why it cannot.
     */
    default boolean servesCalls() {
        return false;
    }

    /** How many keys one thread may hold or keep at once. A database slows down with the locks of one session. */
    default int mostKeysPerThread() {
        return 10_000;
    }

    /**
     * How long the commit guard of a holder that has vanished or is paused stays taken: 50 seconds by default. It is
     * rounded down to seconds, and kept between 1 second and 1 day. Zero leaves that to the database.
     */
    default Duration lease() {
        return Duration.ofSeconds(50);
    }

    /** What sets these locks apart from equal keys of other applications. It must be the same in every instance. */
    default String namespace() {
        return "";
    }

    /** Whether the calling thread already has what others {@linkplain LockRequest#standAsideFor stand aside for}. */
    default boolean callerMayGoFirst() {
        return false;
    }

    /** Frees what the backend itself created. The manager calls it once it is closed and every grant is released. */
    @Override
    default void close() {}
}
