package io.keylock.local;

import io.keylock.local.WaitQueue.Waiter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for whom among one manager's threads. Only threads that are about to park come here.
 *
 * <p>A cycle can only be closed by a thread that starts to wait. Each such thread enters the graph before it looks, so
 * the last one of a cycle sees it.
 *
 * <p>A writer, and whoever queues behind one, waits for every holder of its key. A caller for a permit waits for any one
 * of them, so a cycle is a deadlock only if too few of the others can go on.
 */
public final class WaitGraph {

    /** A waiting thread, and a hold that is in its way. */
    public record Edge(Waiter waiter, Hold blocker) {
        /** The hold that waits. */
        public Hold waiting() {
            return waiter.hold;
        }
    }

    /** The holders of a waiter's key that wait themselves, and how many of them keep it out. */
    private record Obstacles(Map<Waiter, Hold> waitingHolders, int enough) {}

    private final Map<Object, Waiter> waiting = new ConcurrentHashMap<>();
    private final ReentrantLock choosingVictim = new ReentrantLock();
    private final KeyTable table;

    WaitGraph(KeyTable table) {
        this.table = table;
    }

    void add(Waiter waiter) {
        // Of several calls inside one, only the first that waits is followed. A cycle through another ends by timeout.
        for (Object owner = waiter.hold.owner; owner != null; owner = outerOf(owner)) {
            waiting.putIfAbsent(owner, waiter);
        }
    }

    void remove(Waiter waiter) {
        for (Object owner = waiter.hold.owner; owner != null; owner = outerOf(owner)) {
            waiting.remove(owner, waiter);
        }
    }

    private static @Nullable Object outerOf(Object owner) {
        return owner instanceof Token call ? call.outer() : null;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    void wakeAll() {
        waiting.values().forEach(Waiter::wake);
    }

    /** Returns the cycle that the waiter must break by giving up, or nothing. Each cycle gets one victim. */
    List<Edge> cycleToBreak(Waiter waiter) {
        Map<Waiter, Obstacles> stuck = stuckWith(waiter);
        if (stuck.isEmpty()) {
            return List.of();
        }
        choosingVictim.lock();
        try {
            // One walk can join edges that never existed together. Holds and waiters never come back once gone, so
            // edges that two walks both saw all existed between them.
            for (Map<Waiter, Obstacles> again = stuckWith(waiter); !again.equals(stuck); again = stuckWith(waiter)) {
                stuck = again;
            }
            // If there is none, it is behind somebody else's cycle, whose own last member breaks it.
            List<Edge> cycle = stuck.isEmpty() ? List.of() : shortestCycle(waiter, stuck);
            if (!cycle.isEmpty()) {
                remove(waiter);
            }
            return cycle;
        } finally {
            choosingVictim.unlock();
        }
    }

    /** The waiters that this one depends on and that can never go on, or nothing if it can. */
    private Map<Waiter, Obstacles> stuckWith(Waiter start) {
        Obstacles own = obstaclesOf(start);
        if (own == null) {
            return Map.of();
        }
        Map<Waiter, @Nullable Obstacles> seen = new HashMap<>(Map.of(start, own));
        Map<Waiter, Obstacles> stuck = new HashMap<>(Map.of(start, own));
        Deque<Waiter> toVisit = new ArrayDeque<>(own.waitingHolders().keySet());
        while (!toVisit.isEmpty()) {
            Waiter next = toVisit.pop();
            if (!seen.containsKey(next)) {
                Obstacles its = obstaclesOf(next);
                seen.put(next, its);
                if (its != null) {
                    stuck.put(next, its);
                    toVisit.addAll(its.waitingHolders().keySet());
                }
            }
        }
        boolean shrank = true;
        while (shrank) {
            shrank = stuck.values().removeIf(obstacles -> {
                obstacles.waitingHolders().keySet().retainAll(stuck.keySet());
                return obstacles.waitingHolders().size() < obstacles.enough();
            });
        }
        return stuck.containsKey(start) ? stuck : Map.of();
    }

    /** Null if the key's running holders will let it in. */
    private @Nullable Obstacles obstaclesOf(Waiter waiter) {
        Hold entry = table.get(waiter.hold.key);
        Map<Waiter, Hold> waitingHolders = null;
        for (Hold holder : Group.holdsOf(entry)) {
            if (holder == waiter.hold) {
                return null;
            }
            Waiter its = waiting.get(holder.owner);
            if (its != null) {
                waitingHolders = waitingHolders == null ? new HashMap<>() : waitingHolders;
                waitingHolders.put(its, holder);
            }
        }
        if (entry == null || waitingHolders == null) {
            return null;
        }
        return new Obstacles(waitingHolders, entry.attachment instanceof Group ? waiter.fewestToBlock() : 1);
    }

    private static List<Edge> shortestCycle(Waiter start, Map<Waiter, Obstacles> stuck) {
        Map<Waiter, Edge> reachedBy = new HashMap<>();
        Deque<Waiter> toVisit = new ArrayDeque<>(List.of(start));
        while (!toVisit.isEmpty() && !reachedBy.containsKey(start)) {
            Waiter from = toVisit.remove();
            Obstacles obstacles = stuck.get(from);
            if (obstacles != null) {
                obstacles.waitingHolders().forEach((to, blocker) -> {
                    if (reachedBy.putIfAbsent(to, new Edge(from, blocker)) == null) {
                        toVisit.add(to);
                    }
                });
            }
        }
        List<Edge> cycle = new ArrayList<>();
        for (Edge edge = reachedBy.get(start); edge != null; ) {
            cycle.add(edge);
            edge = edge.waiter() == start ? null : reachedBy.get(edge.waiter());
        }
        Collections.reverse(cycle);
        return cycle;
    }
}
