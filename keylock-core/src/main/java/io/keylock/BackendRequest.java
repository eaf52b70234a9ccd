package io.keylock;

import io.keylock.spi.LockRequest;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** What a backend sees of a pending hold. */
final class BackendRequest implements LockRequest {
    private final BackendHold hold;
    private final Deadline deadline;
    private final LocalLocks locks;
    private final Failures failures;
    private boolean inTable = true;

    BackendRequest(BackendHold hold, Deadline deadline, LocalLocks locks, Failures failures) {
        this.hold = hold;
        this.deadline = deadline;
        this.locks = locks;
        this.failures = failures;
    }

    /** False if it was overtaken and did not get its place back. */
    boolean isInTable() {
        return inTable;
    }

    @Override
    public String key() {
        return hold.key;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, deadline.remainingNanos()));
    }

    @Override
    public boolean mayWait() {
        return deadline.remainingNanos() > 0 && !locks.isClosed() && !hold.thread.isInterrupted();
    }

    @Override
    public void pause(Duration longest) {
        if (mayWait()) {
            LockSupport.parkNanos(this, Math.min(Deadline.nanosOf(longest), deadline.remainingNanos()));
        }
    }

    @Override
    public void reportHolder(String holder) {
        hold.heldBy = holder;
        hold.answered();
        locks.markStuck(hold.key, false);
    }

    @Override
    public void reportSilence() {
        hold.awaitAnswer();
    }

    @Override
    public boolean othersWait() {
        return locks.isAwaited(hold.key);
    }

    @Override
    public boolean standAsideFor(Step step) throws Exception {
        hold.standAside();
        hold.awaitAnswer();
        try {
            step.run();
        } finally {
            inTable = hold.stepBack();
        }
        if (!inTable) {
            hold.heldBy = null;
            inTable = locks.take(hold, deadline, cycle -> failures.cycle(cycle, deadline));
        }
        return inTable;
    }
}
