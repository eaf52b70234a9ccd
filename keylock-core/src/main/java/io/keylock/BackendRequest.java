package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.spi.LockMode;
import io.keylock.spi.LockRequest;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a backend sees of a pending hold. */
record BackendRequest(
        Hold hold,
        Deadline deadline,
        LocalLocks locks,
        BackendHealth health,
        Place place,
        @Nullable Duration longestLease,
        BooleanSupplier goesOn)
        implements LockRequest {

    /** Nobody wakes a call's turn when another call needs its thread, so it looks this often. */
    private static final long LONGEST_PAUSE_IN_A_TURN_NANOS = 100_000_000;

    /** The hold's place in the table. */
    interface Place {
        void heldUp(String reason);

        void standAside();

        void stepBack();

        /** Waits for the place again if it was overtaken. False if it did not get it back. */
        boolean regain(Deadline deadline);
    }

    @Override
    public String key() {
        return hold.key;
    }

    @Override
    public LockMode mode() {
        return Share.modeOf(hold);
    }

    @Override
    public @Nullable Call call() {
        return hold.owner instanceof Call call ? call : null;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(Math.max(0, deadline.remainingNanos()));
    }

    @Override
    public boolean mayWait() {
        return deadline.remainingNanos() > 0
                && !locks.stops(hold)
                && !Thread.currentThread().isInterrupted()
                && goesOn.getAsBoolean();
    }

    @Override
    public void pause(Duration longest) {
        if (mayWait()) {
            long nanos = Math.min(Deadline.nanosOf(longest), deadline.remainingNanos());
            LockSupport.parkNanos(this, call() == null ? nanos : Math.min(nanos, LONGEST_PAUSE_IN_A_TURN_NANOS));
        }
    }

    @Override
    public void reportHolder(String holder) {
        reportObstacle("held by " + holder);
    }

    @Override
    public void reportObstacle(String obstacle) {
        place.heldUp(obstacle);
        health.answered();
    }

    @Override
    public void reportSilence() {
        health.reportSilence();
    }

    @Override
    public void expectAnswerTo(Step step) throws Exception {
        health.expectAnswer();
        step.run();
        health.stepEnded();
    }

    @Override
    public boolean othersWait() {
        return locks.isAwaited(hold.key);
    }

    @Override
    public boolean standAsideFor(Step step) throws Exception {
        place.standAside();
        try {
            expectAnswerTo(step);
        } finally {
            place.stepBack();
        }
        return place.regain(deadline);
    }
}
