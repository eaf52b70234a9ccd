package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.local.LocalLocks.Outcome;
import io.keylock.local.Standing;
import io.keylock.local.Token;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope.Guard;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * One key of an asynchronous call: its place in the queue, its turns at the backend, and its release. The call's steps,
 * which never overlap, {@linkplain #poll poll} it until it has the key. After that any thread may use it.
 */
final class AsyncHold implements Hold.Attachment {
    private static final long SETTLING_POLL_NANOS = 5_000_000;
    private static final long LONGEST_LOOK_NANOS = 500_000_000;

    /** Even a call that may not wait is asked for once. Only a backend that hangs keeps that turn from starting so long. */
    private static final long FIRST_TURN_GRACE_NANOS = 1_000_000_000;

    final Hold hold;
    final Grants.OfHold grant;
    final NestedTurn outermost = new NestedTurn();

    /** Set when the key is taken, unless its lock cannot be lost. */
    @Nullable
    Guard guard;

    private final Engine engine;
    private final Token call;
    private final LockMode mode;
    private final Deadline deadline;

    /** Past the deadline, by which the call's earlier keys may have made it late already. */
    private final long graceNanos;

    private final Runnable resume;
    private final @Nullable ReportedRequest report;

    /** The call's, whose grants may share a connection. */
    private final Lock backend;

    /** The call, and those inside it that have entered the key again. */
    private final AtomicInteger users = new AtomicInteger(1);

    private LocalLocks.@Nullable Wait wait;
    private @Nullable BackendTurn turn;
    private boolean placed;
    private boolean asked;
    private boolean taken;

    /** How long until it looks again for a hold to overtake. It doubles, since many calls may look. */
    private long lookNanos;

    AsyncHold(Engine engine, Token call, String key, KeyRequest request, Lock backend, Runnable resume) {
        this.engine = engine;
        this.call = call;
        this.mode = request.spec().mode();
        this.deadline = request.deadline();
        this.graceNanos = FIRST_TURN_GRACE_NANOS + Math.max(0, -deadline.remainingNanos());
        this.backend = backend;
        this.resume = resume;
        this.hold = new Hold(key, call);
        this.grant = engine.grants.of(hold);
        hold.attachment = this;
        this.report = engine.reportOf(hold);
    }

    @Override
    public Standing standing() {
        return grant;
    }

    @Override
    public int capacity() {
        return mode.capacity();
    }

    /** True once it has the key. If the wait is over without it this throws, and the hold must still be released. */
    boolean poll(boolean cancelled) {
        try {
            taken = advance(cancelled);
        } catch (Throwable failure) {
            if (report != null) {
                report.failed(failure);
            }
            throw failure;
        }
        if (taken) {
            engine.stamp(hold);
            if (grant.canBeOutlivedBy(null)) {
                Duration patience = Duration.ofNanos(Math.max(0, deadline.remainingNanos()));
                guard = new KeyGuard(hold.key, mode, patience, engine.grants, engine.failures);
            }
            if (report != null) {
                report.ended(true);
            }
        }
        return taken;
    }

    /** When to poll again although nobody has woken the call. Not positive if somebody will. */
    long nanosToNextPoll() {
        long remaining = deadline.remainingNanos();
        if (placed && turn == null) {
            return SETTLING_POLL_NANOS;
        }
        if (wait != null && remaining > 0 && mayOvertake()) {
            lookNanos = Math.min(Math.max(2 * lookNanos, SETTLING_POLL_NANOS), LONGEST_LOOK_NANOS);
            return Math.min(remaining, lookNanos);
        }
        return remaining > 0 ? remaining : turn == null ? 1 : remaining + graceNanos;
    }

    boolean isShared() {
        return mode.isShared();
    }

    /** False if its last user has left. */
    boolean enterAgain() {
        return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    /** Whether {@link #release} may block. */
    boolean involvesBackend() {
        return !engine.grants.areImplied() && !grant.isPending();
    }

    void confirm() {
        backend.lock();
        try {
            if (users.get() == 0) {
                throw new IllegalStateException("Key " + engine.failures.show(hold.key) + " has been given back, since"
                        + " the stage that its body returned has completed. Let that stage cover all the work.");
            }
            grant.confirm();
        } finally {
            if (report != null && grant.isLost()) {
                report.lost();
            }
            backend.unlock();
        }
    }

    void release(boolean callerAwaitsOutcome) {
        if (users.decrementAndGet() > 0 || !placed) {
            return;
        }
        backend.lock();
        try {
            if (grant.keepsPlace()) {
                grant.release(callerAwaitsOutcome);
            }
        } finally {
            if (report != null && taken) {
                report.released(grant.isLost());
            }
            backend.unlock();
        }
    }

    private boolean advance(boolean cancelled) {
        boolean stopped = cancelled || engine.locks.stops(hold);
        BackendTurn last = turn;
        if (last != null && !last.hasEnded()) {
            boolean over = stopped || deadline.remainingNanos() + (asked ? 0 : graceNanos) <= 0;
            if (over && last.withdraw()) {
                throw asked || stopped
                        ? refusal(cancelled, Outcome.BUSY)
                        : engine.failures.silent(hold.key, deadline, engine.grants.name());
            }
            return false;
        }
        boolean over = stopped || deadline.remainingNanos() <= 0;
        if (last != null) {
            turn = null;
            if (last.isGranted()) {
                return true;
            }
            // The first turn gives the backend little time to answer.
            if (last.failure() != null && !cancelled && (asked || over)) {
                throw last.failure() instanceof RuntimeException known
                        ? known
                        : new IllegalStateException(last.failure());
            }
            asked = true;
            placed = grant.keepsPlace();
            if (over) {
                throw refusal(cancelled, Outcome.BUSY);
            }
        }
        if (!placed && !takePlace(cancelled, over)) {
            return false;
        }
        boolean pending = grant.awaitTurn();
        // Asked with the hold in the table, so that a close either sees the hold or is seen by it.
        if (cancelled || engine.locks.stops(hold) || (over && engine.unsettled.has(hold.key))) {
            throw refusal(cancelled, Outcome.BUSY);
        }
        if (engine.unsettled.has(hold.key)) {
            placed = grant.keepsPlace();
            return !placed && advance(false);
        }
        if (pending) {
            turn = new BackendTurn(engine.callThreads(), grant, deadline, asked, resume);
        }
        return !pending;
    }

    private boolean takePlace(boolean cancelled, boolean over) {
        LocalLocks.Wait current = wait;
        if (current == null) {
            placed = engine.locks.tryTake(hold);
            if (placed) {
                return true;
            }
            if (over) {
                throw refusal(cancelled, Outcome.BUSY);
            }
            current = engine.locks.new Wait(hold);
            wait = current;
            lookNanos = 0;
        }
        boolean got = current.poll() || (lookNanos > 0 && mayOvertake() && current.overtakes());
        if (!got && !over && !current.closesACycle()) {
            return false;
        }
        wait = null;
        Outcome outcome = current.end(got, cycle -> engine.failures.cycle(cycle, deadline));
        placed = outcome == Outcome.TAKEN;
        if (!placed) {
            throw refusal(cancelled, outcome);
        }
        return true;
    }

    /** The hold ahead may wait for a connection that this call, or one around it, keeps. */
    private boolean mayOvertake() {
        return call.hasAKey() && !engine.grants.areImplied();
    }

    private RuntimeException refusal(boolean cancelled, Outcome outcome) {
        if (cancelled) {
            return new CancellationException();
        }
        if (engine.locks.stops(hold)) {
            return engine.failures.closed(hold.key);
        }
        grant.refuseIfSilent(outcome, deadline);
        return engine.timeout(hold, deadline);
    }
}
