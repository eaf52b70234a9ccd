package io.keylock;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.local.LocalLocks.Outcome;
import io.keylock.spi.Grant;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockRequest;
import io.keylock.spi.TransactionScope.Transaction;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One hold's dealings with the backend. It gets its grant after its place in the table and gives it up before, so the
 * backend sees each key from one thread at a time, or from the members of one group. Whatever a backend throws becomes one of KeyLock's exceptions here.
 *
 * <pre>
 * QUEUED ► ASKING ► GRANTED             QUEUED ► GRANTED, by the last holder, inside the queue's monitor
 * ASKING ► STANDING_ASIDE ► ASKING      STANDING_ASIDE ► OVERTAKEN, by a waiter; then ► ASKING, back in the table
 * </pre>
 *
 * <p>It stands aside while it waits for a pooled connection, since every connection may belong to a thread that queues
 * behind it. Its monitor decides between such a thread's taking its place and its own return.
 */
final class BackendGrant implements Grants.OfHold, BackendRequest.Place {
    /** Counts those who need the backend open. */
    interface Users {
        void addUser();

        void removeUser();
    }

    private enum State {
        QUEUED,
        ASKING,
        STANDING_ASIDE,
        OVERTAKEN,
        GRANTED
    }

    private final Hold hold;
    private final LockBackend backend;
    private final Users users;
    private final LocalLocks locks;
    private final Failures failures;
    private final BackendHealth health;

    /** Its thread has something of the backend's already, such as a connection, which another's grant would not use. */
    private final boolean asksForItself;

    private volatile State state = State.QUEUED;
    private volatile @Nullable String obstacle;

    /** Written before the state becomes GRANTED. */
    private @Nullable HeldGrant held;

    private @Nullable Duration longestLease;

    private boolean lossReported;

    /** It was overtaken, and then gave up in a queue whose last request the backend had failed. */
    private boolean stuck;

    @GuardedBy("this")
    private long asideSince;

    BackendGrant(Hold hold, LockBackend backend, Users users, LocalLocks locks, Failures failures) {
        this.hold = hold;
        this.backend = backend;
        this.users = users;
        this.locks = locks;
        this.failures = failures;
        this.health = new BackendHealth(locks, hold.key);
        this.asksForItself = hold.owner instanceof Thread && backend.callerMayGoFirst();
    }

    @Override
    public boolean take(Deadline deadline) {
        if (state == State.GRANTED) {
            held().grant().takeOver();
            return true;
        }
        Grant got = null;
        try {
            got = acquire(startAsking(deadline), deadline);
            return got != null;
        } finally {
            endAsking(got);
        }
    }

    @Override
    public boolean awaitTurn() {
        if (state != State.GRANTED) {
            standAside();
        }
        return isPending();
    }

    @Override
    public boolean takeInTurn(Deadline turn, Deadline whole, BooleanSupplier goesOn) {
        if (!keepsPlace()) {
            return false;
        }
        Grant got = null;
        try {
            got = acquire(startAsking(turn, goesOn), whole);
            return got != null;
        } finally {
            if (got == null) {
                users.removeUser();
            } else {
                endAsking(got);
            }
        }
    }

    @Override
    public boolean keepsPlace() {
        stepBack();
        return state != State.OVERTAKEN;
    }

    private @Nullable Grant acquire(LockRequest request, Deadline deadline) {
        try {
            Grant got = locks.stops(hold) ? null : backend.acquire(request);
            // One that never got its place back has heard nothing from the server.
            if (state != State.OVERTAKEN) {
                health.answered();
            }
            return got;
        } catch (Exception trouble) {
            throw failureFrom(trouble, deadline);
        }
    }

    LockRequest startAsking(Deadline deadline) {
        return startAsking(deadline, () -> true);
    }

    private LockRequest startAsking(Deadline deadline, BooleanSupplier goesOn) {
        state = State.ASKING;
        users.addUser();
        return new BackendRequest(hold, deadline, locks, health, this, longestLease, goesOn);
    }

    @Override
    public void limitLease(Duration longest) {
        longestLease = longest;
    }

    void expectAnswer() {
        health.expectAnswer();
    }

    void answered() {
        health.answered();
    }

    /** Without a grant, the hold leaves the table. */
    void endAsking(@Nullable Grant got) {
        if (got == null) {
            leave();
        } else {
            held = new HeldGrant(got, health);
            state = State.GRANTED;
        }
    }

    KeyLockException failureFrom(Exception trouble, Deadline deadline) {
        if (trouble instanceof KeyLockDeadlockException cycle) {
            return state == State.OVERTAKEN ? cycle : failures.cycleInBackend(hold, deadline, cycle);
        }
        if (trouble instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        if (Thread.currentThread().isInterrupted()) {
            return failures.interrupted(hold, deadline, trouble);
        }
        health.failed();
        return failures.unavailable(hold.key, deadline, backend.name(), trouble);
    }

    @Override
    public void refuseIfSilent(Outcome wait, Deadline deadline) {
        List<Hold> ahead = wait == Outcome.BUSY ? locks.holdersOf(hold.key) : List.of();
        if (stuck
                || wait == Outcome.STUCK
                || ahead.stream()
                        .anyMatch(each -> each.standing() instanceof BackendGrant its && its.health.isSilent())) {
            throw failures.silent(hold.key, deadline, backend.name());
        }
    }

    @Override
    public void confirm() {
        held().confirm();
        if (isLost()) {
            lossReported = true;
            throw loss();
        }
    }

    @Override
    public void release(boolean callerAwaitsOutcome) {
        if (isPending()) {
            locks.release(hold);
            return;
        }
        boolean handedOver = false;
        try {
            handedOver = handOver();
            if (!handedOver) {
                held().giveBack();
            }
        } finally {
            if (!handedOver) {
                leave();
            }
        }
        if (isLost() && callerAwaitsOutcome && !held().hasCommitted()) {
            throw loss();
        }
        if (isLost() && !lossReported) {
            Messages.log(Level.WARNING, "Found at release, so the call's outcome stands: " + loss().getMessage(), null);
        }
    }

    @Override
    public boolean canBeOutlivedBy(@Nullable Transaction transaction) {
        return transaction == null || !held().grant().guards(transaction);
    }

    @Override
    public void committed() {
        held().committed();
    }

    @Override
    public boolean isLost() {
        return state == State.GRANTED && held().isLost();
    }

    @Override
    public OptionalLong fencingToken() {
        return held().grant().fencingToken();
    }

    @Override
    public boolean isPending() {
        return state != State.GRANTED;
    }

    @Override
    public @Nullable String obstacle() {
        return obstacle;
    }

    @Override
    public void heldUp(String reason) {
        obstacle = reason;
    }

    @Override
    public boolean mayOvertake() {
        return backend.callerMayGoFirst();
    }

    @Override
    public synchronized boolean giveWay(Runnable takePlace) {
        if (state != State.STANDING_ASIDE || System.nanoTime() - asideSince < OVERTAKE_AFTER_NANOS) {
            return false;
        }
        takePlace.run();
        state = State.OVERTAKEN;
        return true;
    }

    @Override
    public synchronized void standAside() {
        asideSince = System.nanoTime();
        state = State.STANDING_ASIDE;
    }

    @Override
    public synchronized void stepBack() {
        if (state == State.STANDING_ASIDE) {
            state = State.ASKING;
        }
    }

    @Override
    public boolean regain(Deadline deadline) {
        // A call goes back to the queue by itself, without a thread.
        if (state == State.OVERTAKEN && hold.owner instanceof Thread) {
            obstacle = null;
            Outcome wait = locks.take(hold, deadline, cycle -> failures.cycle(cycle, deadline));
            stuck = wait == Outcome.STUCK;
            if (wait == Outcome.TAKEN) {
                state = State.ASKING;
            }
        }
        return state == State.ASKING;
    }

    /** Only such holds pass grants among themselves, since a grant has its first holder's mode and lease. */
    private boolean isOrdinary() {
        return longestLease == null && hold.capacity() == 0;
    }

    /** One that has asked may have a place in the server's line, and must come back for that. */
    private boolean inherit(Grant next, Hold from) {
        if (state != State.QUEUED
                || !isOrdinary()
                || asksForItself
                || (hold.owner instanceof Thread) != (from.owner instanceof Thread)) {
            return false;
        }
        held = new HeldGrant(next, health);
        state = State.GRANTED;
        return true;
    }

    /** False if the key is still this hold's to release. */
    private boolean handOver() {
        Grant next = isOrdinary() && locks.isAwaited(hold.key) ? held().passOn(backend.name()) : null;
        return next != null
                && locks.handOver(
                        hold, waiter -> waiter.standing() instanceof BackendGrant its && its.inherit(next, hold));
    }

    HeldGrant held() {
        return requireNonNull(held);
    }

    private KeyLockLostException loss() {
        return failures.lost(hold, backend.name(), held().lossCause());
    }

    /** The table last, since a closing manager waits for it to empty. */
    private void leave() {
        try {
            users.removeUser();
        } finally {
            if (state != State.OVERTAKEN) {
                locks.release(hold);
            }
        }
    }
}
