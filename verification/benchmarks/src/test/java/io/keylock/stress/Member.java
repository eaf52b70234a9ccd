package io.keylock.stress;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.local.Standing;

/** Holds for tests beneath the manager, where a member of a group needs no running thread. */
record Member(int capacity) implements Hold.Attachment {
    static final int WRITER = 0;
    static final int READER = Integer.MAX_VALUE;

    static Hold of(String key, Thread thread, int capacity) {
        Hold hold = new Hold(key, thread);
        hold.attachment = new Member(capacity);
        return hold;
    }

    /** False also for a waiter that nobody woke, which finds its place free at its deadline. */
    static boolean takeInTime(LocalLocks locks, Hold hold) {
        Deadline deadline = new Deadline(Race.LONG_WAIT_NANOS);
        return locks.take(hold, deadline, cycle -> new IllegalStateException("A false deadlock"))
                        == LocalLocks.Outcome.TAKEN
                && deadline.remainingNanos() > 0;
    }

    @Override
    public Standing standing() {
        return Standing.HOLDER;
    }
}
