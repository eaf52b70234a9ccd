package io.keylock.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait for one key, in order of arrival. Only the first competes for the key.
 *
 * <p>A queue is new, then in use, then retired for good when its last waiter leaves. Its monitor guards membership, and
 * is never held while blocking. A waiter leaves exactly once: by itself, or through {@link #handOver}, which makes it
 * the holder. The monitor decides between the two, so a key is never handed to a thread that has given up.
 */
final class WaitQueue {

    /** One wait of one owner. */
    static final class Waiter {
        final Hold hold;

        /** The key was handed over. */
        volatile boolean granted;

        /** It was unparked and has not looked at the key since, so a further release need not wake it. */
        volatile boolean woken;

        /** Written before it enters the graph. */
        private @Nullable WaitQueue queue;

        Waiter(Hold hold) {
            this.hold = hold;
        }

        /** How many members of a group keep it out, or one that is ahead of it. */
        int fewestToBlock() {
            return queue == null || hold.capacity() == 0 ? 1 : queue.fewestToBlock(this);
        }

        void wake() {
            woken = true;
            hold.wakeOwner();
        }
    }

    @GuardedBy("this")
    private final Set<Waiter> waiters = new LinkedHashSet<>();

    private final Runnable onRetire;

    /** The backend failed the last thread that asked it about this key. */
    volatile boolean stuck;

    @GuardedBy("this")
    private boolean retired;

    // Both are written inside the monitor, the time first, and read outside it.
    private volatile long firstSince;
    private volatile @Nullable Waiter first;

    /** How many of the waiters are exclusive, and how many ask for a permit. Written inside the monitor. */
    private volatile int writers;

    private volatile int limited;

    WaitQueue(Runnable onRetire) {
        this.onRetire = onRetire;
    }

    /** False if the queue is retired, and the waiter needs a new one. */
    synchronized boolean join(Waiter waiter) {
        if (retired) {
            return false;
        }
        waiters.add(waiter);
        waiter.queue = this;
        count(waiter, 1);
        if (first == null) {
            promote(waiter);
        }
        return true;
    }

    /** Takes the waiter out, unless the key was handed to it meanwhile. */
    synchronized void leave(Waiter waiter) {
        if (!waiter.granted) {
            remove(waiter);
        }
    }

    boolean isFirst(Waiter waiter) {
        return first == waiter;
    }

    /** Whether a newcomer may join the key's group. It never passes a writer, nor for long one who waits for a permit. */
    boolean mayBePassed(long nanos) {
        return writers == 0 && (limited == 0 || System.nanoTime() - firstSince < nanos);
    }

    /** For a place in a group that goes on, which is of no use to a writer. */
    void wakeFirstMember() {
        Waiter waiter = first;
        if (waiter != null && waiter.hold.capacity() != 0 && !waiter.woken) {
            waiter.wake();
        }
    }

    /** Whether the first waiter is asleep, and has been first for at least that long. */
    boolean isOverdue(long nanos) {
        Waiter waiter = first;
        return waiter != null && !waiter.woken && System.nanoTime() - firstSince >= nanos;
    }

    /**
     * Makes the first waiter the holder in place of the caller. False if nobody waits any more.
     *
     * @param endow gives the next hold whatever goes with the key, or refuses it
     */
    boolean handOver(Hold hold, KeyTable table, Predicate<Hold> endow) {
        Waiter next;
        synchronized (this) {
            next = first;
            if (next == null || !endow.test(next.hold)) {
                return false;
            }
            table.replace(hold, Group.entryFor(next.hold));
            remove(next);
            next.granted = true;
        }
        next.wake();
        return true;
    }

    /** False if nobody waits here. */
    boolean wakeFirst() {
        Waiter waiter = first;
        if (waiter != null && !waiter.woken) {
            waiter.wake();
        }
        return waiter != null;
    }

    synchronized int size() {
        return waiters.size();
    }

    synchronized List<Hold> holds() {
        return waiters.stream().map(waiter -> waiter.hold).toList();
    }

    @GuardedBy("this")
    private void remove(Waiter waiter) {
        waiters.remove(waiter);
        count(waiter, -1);
        if (waiters.isEmpty()) {
            first = null;
            retired = true;
            onRetire.run();
        } else if (first == waiter) {
            promote(waiters.iterator().next());
        }
    }

    private synchronized int fewestToBlock(Waiter waiter) {
        int fewest = waiter.hold.capacity();
        for (Waiter ahead : waiters) {
            if (ahead == waiter) {
                return Math.max(1, fewest);
            }
            fewest = Math.min(fewest, ahead.hold.capacity());
        }
        return Integer.MAX_VALUE;
    }

    @GuardedBy("this")
    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void count(Waiter waiter, int change) {
        int capacity = waiter.hold.capacity();
        if (capacity == 0) {
            writers += change;
        } else if (capacity != Integer.MAX_VALUE) {
            limited += change;
        }
    }

    private void promote(Waiter waiter) {
        firstSince = System.nanoTime();
        first = waiter;
    }
}
