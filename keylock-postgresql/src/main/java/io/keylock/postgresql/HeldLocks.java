package io.keylock.postgresql;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The locks that KeyLock has on one session, and how many more it may take before it must count the server's. A session
 * stacks a lock that it takes again, as through a second manager.
 */
final class HeldLocks {
    private final Map<Long, Integer> times = new HashMap<>();

    /** Released, but the transaction has them until it ends. */
    private final Set<Long> lingering = new HashSet<>();

    private int allowed;

    synchronized void add(long number) {
        lingering.remove(number);
        times.merge(number, 1, Integer::sum);
    }

    synchronized void remove(long number) {
        if (dropsLast(number)) {
            // Room that was seen earlier may be another session's by now.
            allowed = Math.max(0, allowed - 1);
        }
    }

    /** As {@link #remove}, for a lock that goes on taking room. */
    synchronized void leaveToTransaction(long number) {
        if (dropsLast(number)) {
            lingering.add(number);
        }
    }

    synchronized void transactionEnded() {
        allowed = Math.max(0, allowed - lingering.size());
        lingering.clear();
    }

    synchronized boolean contains(long number) {
        return times.containsKey(number);
    }

    synchronized List<Long> matching(Predicate<Long> test) {
        return times.keySet().stream().filter(test).toList();
    }

    /** The first step needs no allowance. */
    synchronized int room(int step) {
        return Math.max(0, Math.max(step, allowed) - size());
    }

    synchronized void allow(int step) {
        allowed = size() + step;
    }

    private int size() {
        return times.size() + lingering.size();
    }

    private boolean dropsLast(long number) {
        return times.computeIfPresent(number, (lock, count) -> count == 1 ? null : count - 1) == null;
    }
}
