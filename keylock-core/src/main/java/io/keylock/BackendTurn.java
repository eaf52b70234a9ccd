package io.keylock;

import io.keylock.local.Deadline;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One turn of an asynchronous call at the backend, on a thread that may block. It is either withdrawn before it starts, or
 * runs to its end and then resumes the call. So a grant that comes late still reaches the call, which gives it back.
 */
final class BackendTurn {
    private final AtomicBoolean decided = new AtomicBoolean();
    private final CallThreads threads;
    private final Grants.OfHold grant;
    private final Deadline deadline;
    private final boolean waits;

    private volatile @Nullable Thread runner;
    private volatile boolean stopped;
    private volatile boolean yielded;

    // The outcome is written first.
    private boolean granted;
    private @Nullable Throwable failure;
    private volatile boolean ended;

    /** Starts one that asks once, or one that waits. */
    BackendTurn(CallThreads threads, Grants.OfHold grant, Deadline deadline, boolean waits, Runnable resume) {
        this.threads = threads;
        this.grant = grant;
        this.deadline = deadline;
        this.waits = waits;
        count(1);
        (waits ? threads.waits : threads.firstAsks).execute(() -> {
            if (decide()) {
                run();
                resume.run();
            }
        });
    }

    boolean hasEnded() {
        return ended;
    }

    boolean isGranted() {
        return granted;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** True if it will never start. Otherwise it ends as soon as it can. */
    boolean withdraw() {
        stopped = true;
        LockSupport.unpark(runner);
        return decide();
    }

    private boolean decide() {
        boolean first = decided.compareAndSet(false, true);
        if (first) {
            count(-1);
        }
        return first;
    }

    private void count(int change) {
        if (waits) {
            threads.inLine.addAndGet(change);
        }
    }

    private void run() {
        runner = Thread.currentThread();
        long remaining = waits ? Math.max(0, deadline.remainingNanos()) : 0;
        Deadline fairShare = new Deadline(Math.min(remaining, threads.turnNanos()));
        boolean shared = threads.inLine.get() > 0;
        try {
            // Alone, it keeps its place in the server's line until somebody needs the thread.
            granted = grant.takeInTurn(
                    shared ? fairShare : new Deadline(remaining), deadline, () -> !stopped && !mustYield(fairShare));
        } catch (KeyLockUnavailableException outage) {
            // A backend that tries again through an outage gives up when the turn ends. The call still has time.
            boolean cutShort = waits
                    && !stopped
                    && (shared || yielded)
                    && fairShare.remainingNanos() <= 0
                    && deadline.remainingNanos() > 0;
            failure = cutShort ? null : outage;
        } catch (Throwable thrown) {
            failure = thrown;
        }
        runner = null;
        ended = true;
    }

    private boolean mustYield(Deadline fairShare) {
        yielded |= fairShare.remainingNanos() <= 0 && threads.inLine.get() > 0;
        return yielded;
    }
}
