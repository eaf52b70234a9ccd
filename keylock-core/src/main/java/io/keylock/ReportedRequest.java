package io.keylock;

import io.keylock.KeyLockListener.Refusal;
import io.keylock.KeyLockListener.Request;
import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.concurrent.CancellationException;

/** Times one request and its hold for the listeners. Confined to its thread. */
final class ReportedRequest {
    private final Request request;
    private long since;
    private boolean lossReported;

    ReportedRequest(Listeners listeners, String backend, String key, LockMode mode) {
        request = listeners.requested(backend, key, mode);
        since = System.nanoTime();
    }

    void ended(boolean acquired) {
        if (acquired) {
            request.acquired(lap());
        } else {
            request.refused(Refusal.BUSY, lap());
        }
    }

    /** The key was free, and to time that would take longer than it did. */
    void acquiredAtOnce() {
        request.acquired(Duration.ZERO);
    }

    void failed(Throwable failure) {
        request.refused(refusalFor(failure), lap());
    }

    /** For a wait that began before it was known to need a report. */
    void failedSince(long nanoTime, Throwable failure) {
        since = nanoTime;
        failed(failure);
    }

    void lost() {
        if (!lossReported) {
            lossReported = true;
            request.lost();
        }
    }

    void released(boolean lost) {
        if (lost) {
            lost();
        }
        request.released(lap());
    }

    private Duration lap() {
        long start = since;
        since = System.nanoTime();
        return Duration.ofNanos(since - start);
    }

    private static Refusal refusalFor(Throwable failure) {
        if (failure instanceof KeyLockTimeoutException) {
            return Refusal.TIMEOUT;
        }
        if (failure instanceof KeyLockDeadlockException) {
            return Refusal.DEADLOCK;
        }
        return failure instanceof KeyLockInterruptedException || failure instanceof CancellationException
                ? Refusal.INTERRUPTED
                : Refusal.UNAVAILABLE;
    }
}
