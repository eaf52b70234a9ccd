package io.keylock;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.spi.Grant;
import io.keylock.spi.LockBackend;
import org.jspecify.annotations.Nullable;

/**
 * A hold that also needs a backend's grant. It is pending from entering the table until it has one.
 *
 * <p>A pending hold may be waiting for a pooled connection while every connection belongs to a thread that queues
 * behind it. So it stands aside meanwhile, and such a thread may take its place in the table. Its monitor decides
 * between that and its return.
 */
final class BackendHold extends Hold {

    /** Longer than a pool takes to lend a connection that it has, so that nobody is overtaken without need. */
    static final long OVERTAKE_AFTER_NANOS = 2_000_000;

    /** No healthy server or pool takes this long to answer. */
    private static final long SILENCE_NANOS = 250_000_000;

    private final LockBackend backend;

    volatile @Nullable Grant grant;

    /** Who had the key when the backend was last asked, while pending. */
    volatile @Nullable String heldBy;

    /** Its request has reached the backend, so it can no longer be given another holder's grant. */
    volatile boolean asked;

    /** It gave up in a queue whose last request the backend had failed. */
    boolean stuck;

    private volatile boolean awaitsAnswer;
    private volatile long awaitsAnswerSince;

    /** A writing transaction has committed under it. */
    boolean committed;

    /** The backend once failed to confirm it. That is final, whatever it might say later. */
    boolean lost;

    @GuardedBy("this")
    private boolean standsAside;

    @GuardedBy("this")
    private long asideSince;

    @GuardedBy("this")
    private boolean overtaken;

    BackendHold(String key, Thread thread, LockBackend backend) {
        super(key, thread);
        this.backend = backend;
    }

    @Override
    boolean isPending() {
        return grant == null;
    }

    @Override
    boolean mayOvertake() {
        return backend.callerMayGoFirst();
    }

    @Override
    synchronized boolean giveWayTo(Hold next, KeyTable table) {
        if (!standsAside || overtaken || System.nanoTime() - asideSince < OVERTAKE_AFTER_NANOS) {
            return false;
        }
        table.replace(this, next);
        overtaken = true;
        return true;
    }

    @Override
    void gaveUp(boolean stuck) {
        this.stuck = stuck;
    }

    void awaitAnswer() {
        if (!awaitsAnswer) {
            awaitsAnswerSince = System.nanoTime();
            awaitsAnswer = true;
        }
    }

    void answered() {
        awaitsAnswer = false;
    }

    boolean meetsSilence() {
        return awaitsAnswer && System.nanoTime() - awaitsAnswerSince >= SILENCE_NANOS;
    }

    synchronized void standAside() {
        standsAside = true;
        overtaken = false;
        asideSince = System.nanoTime();
    }

    /** False if it was overtaken, and is no longer in the table. */
    synchronized boolean stepBack() {
        standsAside = false;
        return !overtaken;
    }
}
