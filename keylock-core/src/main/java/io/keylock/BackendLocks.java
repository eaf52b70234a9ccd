package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.spi.Grant;
import io.keylock.spi.LockBackend;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Exclusion among instances. A hold gets its grant after its place in the table and gives it up before, so the backend
 * sees each key from one thread at a time. Whatever a backend throws becomes one of KeyLock's exceptions here.
 */
final class BackendLocks {
    private static final Logger LOG = System.getLogger(KeyLockManager.class.getName());

    private final LockBackend backend;
    private final LocalLocks locks;
    private final Failures failures;

    /** Requests, and grants however often they are passed on. Each counts itself and then looks whether the manager is closed. */
    private final AtomicInteger users = new AtomicInteger();

    private final AtomicBoolean backendClosed = new AtomicBoolean();

    BackendLocks(LockBackend backend, LocalLocks locks, Failures failures) {
        this.backend = backend;
        this.locks = locks;
        this.failures = failures;
    }

    BackendHold newHold(String key) {
        return new BackendHold(key, Thread.currentThread(), backend);
    }

    /** Gets the grant for a hold that is in the table. Without one, the hold leaves the table. */
    boolean take(BackendHold hold, Deadline deadline) {
        BackendRequest request = new BackendRequest(hold, deadline, locks, failures);
        hold.asked = true;
        hold.awaitAnswer();
        users.incrementAndGet();
        try {
            hold.grant = locks.isClosed() ? null : backend.acquire(request);
            hold.answered();
            locks.markStuck(hold.key, false);
            return hold.grant != null;
        } catch (KeyLockDeadlockException cycle) {
            throw request.isInTable() ? failures.cycleInBackend(hold, deadline, cycle) : cycle;
        } catch (Exception trouble) {
            if (trouble instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            if (Thread.currentThread().isInterrupted()) {
                throw failures.interrupted(hold, deadline, trouble);
            }
            locks.markStuck(hold.key, true);
            throw failures.unavailable(hold.key, deadline, backend.name(), trouble);
        } finally {
            if (hold.grant == null) {
                leave(hold, request.isInTable());
            }
        }
    }

    /** Throws unless the lock has stood until now. */
    void confirm(BackendHold hold) {
        KeyLockLostException loss =
                hold.lost ? failures.lost(hold, backend.name(), null) : ask(hold, grantOf(hold)::confirm);
        if (loss != null) {
            throw loss;
        }
    }

    /**
     * Gives the key back, to the backend and then to this JVM.
     *
     * @param callerAwaitsOutcome whether a loss may fail the call. It never does once a transaction has committed
     */
    void release(BackendHold hold, boolean callerAwaitsOutcome) {
        boolean reported = hold.lost;
        Grant next =
                reported || !locks.isAwaited(hold.key) ? null : grantOf(hold).passOn();
        if (next != null && locks.handOver(hold, waiter -> endow((BackendHold) waiter, next))) {
            return;
        }
        KeyLockLostException loss;
        try {
            hold.awaitAnswer();
            loss = ask(hold, (next != null ? next : grantOf(hold))::release);
            locks.markStuck(hold.key, loss != null && loss.getCause() != null);
        } finally {
            leave(hold, true);
        }
        if (callerAwaitsOutcome && !hold.committed && hold.lost) {
            throw loss != null ? loss : failures.lost(hold, backend.name(), null);
        }
        if (loss != null && !reported) {
            Messages.log(
                    LOG, Level.WARNING, "Found at release, so the call's outcome stands: " + loss.getMessage(), null);
        }
    }

    /** Closes the backend if the manager is closed and nothing uses it any more. */
    void closeIfUnused() {
        if (locks.isClosed() && users.get() == 0 && backendClosed.compareAndSet(false, true)) {
            try {
                backend.close();
            } catch (RuntimeException trouble) {
                Messages.log(LOG, Level.WARNING, "Could not close the " + backend.name() + " backend", trouble);
            }
        }
    }

    private static boolean endow(BackendHold waiter, Grant grant) {
        if (!waiter.asked) {
            waiter.grant = grant;
        }
        return !waiter.asked;
    }

    /** Throws if the key is not busy, but stuck with a thread to which the backend does not answer. */
    void refuseIfSilent(BackendHold own, @Nullable Hold ahead, Deadline deadline) {
        if (own.stuck || (!own.asked && ahead instanceof BackendHold first && first.meetsSilence())) {
            throw failures.silent(own.key, deadline, backend.name());
        }
    }

    static Grant grantOf(BackendHold hold) {
        return requireNonNull(hold.grant);
    }

    /** With the interrupt flag set, clients refuse to send, and a virtual thread's socket closes. */
    private @Nullable KeyLockLostException ask(BackendHold hold, Callable<Boolean> stood) {
        boolean interrupted = Thread.interrupted();
        Exception cause = null;
        try {
            if (stood.call()) {
                return null;
            }
        } catch (Exception trouble) {
            interrupted |= trouble instanceof InterruptedException;
            cause = trouble;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        hold.lost = true;
        return failures.lost(hold, backend.name(), cause);
    }

    /** The table last, since a closing manager waits for it to empty. */
    private void leave(BackendHold hold, boolean inTable) {
        try {
            users.decrementAndGet();
            closeIfUnused();
        } finally {
            if (inTable) {
                locks.release(KeyTable.slotOf(hold.key), hold);
            }
        }
    }
}
