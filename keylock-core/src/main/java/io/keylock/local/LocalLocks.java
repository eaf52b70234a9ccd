package io.keylock.local;

import io.keylock.local.WaitGraph.Edge;
import io.keylock.local.WaitQueue.Waiter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Exclusion among one manager's threads: whoever has its hold in the table has the key, and the others queue beside it.
 *
 * <p><b>No wake-up is lost.</b> A waiter joins its queue and then tries the table; a holder leaves the table and then
 * looks for a queue. All four steps are volatile, so one of the two sees the other. A waiter that gives up passes on
 * the wake-up that it may have used.
 *
 * <p><b>No waiter starves.</b> A running thread may take a free key ahead of the queue, because waking a thread for
 * every turn costs twenty times the throughput. Once the first waiter has been first for a millisecond, the key is
 * handed to it without becoming free.
 *
 * <p><b>Readers and holders of permits</b> have the key together, as a {@link Group}. Nobody joins it past a waiting writer,
 * so it drains. A waiter that joins it wakes the next, so all who are at the head of the queue go in together.
 */
public final class LocalLocks {
    /** How a wait for a place in the table ended. */
    public enum Outcome {
        TAKEN,
        /** The time ran out, the thread was interrupted, or this was closed. */
        BUSY,
        /** As busy, in a queue that was {@linkplain #markStuck marked}. */
        STUCK
    }

    private static final long PATIENCE_NANOS = 1_000_000;
    private static final AtomicIntegerFieldUpdater<LocalLocks> WAITING =
            AtomicIntegerFieldUpdater.newUpdater(LocalLocks.class, "waiting");

    private final KeyTable table;
    private final WaitGraph graph;
    private final Consumer<Hold> releaseEntry = this::releaseEntry;
    private final Map<String, WaitQueue> queues = new ConcurrentHashMap<>();

    /** Never less than the waiters in all queues. While it is zero, a release looks no further. */
    private volatile int waiting;

    private volatile boolean closed;

    /** Written before {@link #closed}. */
    private volatile boolean servesHolders;

    public LocalLocks(KeyTable table) {
        this.table = table;
        this.graph = new WaitGraph(table);
    }

    /** Puts the hold in the table, if that takes no wait. */
    public boolean tryTake(Hold hold) {
        if (hold.capacity() == 0) {
            return table.tryAdd(hold);
        }
        WaitQueue queue = queueOf(hold.key);
        return enter(hold, queue == null || queue.mayBePassed(PATIENCE_NANOS));
    }

    /** Puts the hold in the table, waiting if need be. */
    public Outcome take(Hold hold, Deadline deadline, Function<List<Edge>, RuntimeException> deadlock) {
        if (tryTake(hold)) {
            return Outcome.TAKEN;
        }
        if (deadline.remainingNanos() <= 0) {
            return Outcome.BUSY;
        }
        Wait wait = new Wait(hold);
        boolean taken = false;
        try {
            taken = !wait.closesACycle() && await(wait, hold, deadline);
        } finally {
            taken = wait.leave(taken);
        }
        return wait.outcome(taken, deadlock);
    }

    /** A hold's stay in its key's queue. Its owner polls it whenever it is woken, and ends it once. */
    public final class Wait {
        private final Waiter waiter;
        private final WaitQueue queue;
        private @Nullable List<Edge> cycle;

        public Wait(Hold hold) {
            waiter = new Waiter(hold);
            queue = join(waiter);
        }

        /** Asked before the owner first sleeps. If so, it must give up. */
        public boolean closesACycle() {
            if (cycle == null) {
                graph.add(waiter);
                cycle = graph.cycleToBreak(waiter);
            }
            return !cycle.isEmpty();
        }

        /** Whether the hold is now in the table. */
        public boolean poll() {
            waiter.woken = false;
            return waiter.granted || (queue.isFirst(waiter) && enter(waiter.hold, true));
        }

        /** Takes the place of a hold that stands aside, if there is one. */
        public boolean overtakes() {
            return overtake(waiter.hold);
        }

        /** The key may have been handed over since the last poll. */
        public Outcome end(boolean taken, Function<List<Edge>, RuntimeException> deadlock) {
            return outcome(leave(taken), deadlock);
        }

        private boolean leave(boolean polled) {
            graph.remove(waiter);
            queue.leave(waiter);
            WAITING.decrementAndGet(LocalLocks.this);
            boolean taken = polled || waiter.granted;
            if (!taken) {
                queue.wakeFirst();
            } else if (waiter.hold.capacity() != 0) {
                queue.wakeFirstMember();
            }
            return taken;
        }

        private Outcome outcome(boolean taken, Function<List<Edge>, RuntimeException> deadlock) {
            if (!taken && cycle != null && !cycle.isEmpty()) {
                throw deadlock.apply(cycle);
            }
            return taken ? Outcome.TAKEN : queue.stuck ? Outcome.STUCK : Outcome.BUSY;
        }
    }

    /** Asks after the hold is in the table, so that a close either sees the hold or is seen by it. */
    public boolean staysUnlessClosed(Hold hold) {
        if (stops(hold)) {
            release(hold);
            return false;
        }
        return true;
    }

    public List<Hold> holdersOf(String key) {
        return Group.holdsOf(table.get(key));
    }

    public @Nullable Hold holdOf(String key, Object owner) {
        return Group.holdOf(table.get(key), owner);
    }

    public void release(Hold hold) {
        if (hold.capacity() == 0) {
            releaseEntry(hold);
            return;
        }
        Hold entry = table.get(hold.key);
        if (entry == null || !(entry.attachment instanceof Group group)) {
            throw new AssertionError("A held key has no group");
        }
        WaitQueue queue = group.leave(hold, entry, releaseEntry) ? queueOf(hold.key) : null;
        if (queue != null) {
            queue.wakeFirstMember();
        }
    }

    /** For an exclusive hold. */
    public void release(int slot, Hold hold) {
        WaitQueue queue = queueOf(hold.key);
        if (queue != null && queue.isOverdue(PATIENCE_NANOS) && queue.handOver(hold, table, next -> true)) {
            return;
        }
        table.remove(slot, hold);
        // A queue that still has a waiter is still the key's queue.
        if (queue == null || !queue.wakeFirst()) {
            queue = queueOf(hold.key);
            if (queue != null) {
                queue.wakeFirst();
            }
        }
    }

    /** Hands the key to the first waiter, if there is one and it takes what goes with the key. */
    public boolean handOver(Hold hold, Predicate<Hold> endow) {
        WaitQueue queue = queueOf(hold.key);
        return queue != null && !closed && queue.handOver(hold, table, endow);
    }

    /** Says whether what the key's waiters are behind is failing, and not merely busy. */
    public void markStuck(String key, boolean stuck) {
        WaitQueue queue = queueOf(key);
        if (queue != null) {
            queue.stuck = stuck;
        }
    }

    public boolean isAwaited(String key) {
        return queueOf(key) != null;
    }

    public int waitersFor(String key) {
        WaitQueue queue = queueOf(key);
        return queue == null ? 0 : queue.size();
    }

    public List<Hold> waitingFor(String key) {
        WaitQueue queue = queueOf(key);
        return queue == null ? List.of() : queue.holds();
    }

    /** Whether nothing is left of any wait. */
    boolean isQuiet() {
        return waiting == 0 && queues.isEmpty() && graph.isEmpty();
    }

    public boolean isClosed() {
        return closed;
    }

    /** Whether this is closed to the hold's owner. Once it is closed, for a thread that looks at every key. */
    public boolean stops(Hold hold) {
        if (hold.owner instanceof Token call) {
            return closed && !(servesHolders && call.hasAKey());
        }
        return closed
                && !(servesHolders
                        && table.holds().stream()
                                .anyMatch(other -> other != hold
                                        && other.owner == hold.owner
                                        && !other.standing().isPending()));
    }

    /** Refuses all, or all but the threads that hold a key. */
    public void close(boolean servesHolders) {
        this.servesHolders = servesHolders;
        closed = true;
        graph.wakeAll();
        table.holds().stream().filter(hold -> hold.standing().isPending()).forEach(Hold::wakeOwner);
    }

    private boolean await(Wait wait, Hold hold, Deadline deadline) {
        boolean mayOvertake = hold.standing().mayOvertake();
        while (true) {
            if (wait.poll() || (mayOvertake && overtake(hold))) {
                return true;
            }
            long remaining = deadline.remainingNanos();
            if (remaining <= 0 || stops(hold) || Thread.currentThread().isInterrupted()) {
                return false;
            }
            // Those that may overtake look for themselves. There are no more of them than pooled connections.
            LockSupport.parkNanos(this, mayOvertake ? Math.min(remaining, Standing.OVERTAKE_AFTER_NANOS) : remaining);
        }
    }

    private boolean enter(Hold hold, boolean mayJoin) {
        if (hold.capacity() == 0) {
            return table.tryAdd(hold);
        }
        while (true) {
            Hold entry = table.get(hold.key);
            if (entry == null) {
                if (table.tryAdd(Group.entryFor(hold))) {
                    return true;
                }
            } else if (mayJoin && entry.attachment instanceof Group group) {
                Group.Admission admission = group.join(hold);
                if (admission != Group.Admission.ENDED) {
                    return admission == Group.Admission.JOINED;
                }
            } else {
                return false;
            }
        }
    }

    private void releaseEntry(Hold entry) {
        release(KeyTable.slotOf(entry.key), entry);
    }

    private boolean overtake(Hold hold) {
        Hold ahead = table.get(hold.key);
        if (ahead == null || !(ahead.attachment instanceof Group)) {
            return ahead != null && ahead.standing().giveWay(() -> table.replace(ahead, Group.entryFor(hold)));
        }
        for (Hold member : Group.holdsOf(ahead)) {
            if (member.standing().giveWay(() -> release(member)) && enter(hold, true)) {
                return true;
            }
        }
        return false;
    }

    private WaitQueue join(Waiter waiter) {
        WAITING.incrementAndGet(this);
        while (true) {
            WaitQueue queue = queues.computeIfAbsent(waiter.hold.key, key -> new WaitQueue(() -> queues.remove(key)));
            if (queue.join(waiter)) {
                return queue;
            }
        }
    }

    private @Nullable WaitQueue queueOf(String key) {
        return waiting == 0 ? null : queues.get(key);
    }
}
