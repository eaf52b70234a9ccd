package io.keylock.postgresql;

import java.util.HashMap;
import java.util.Map;

/**
 * The locks that KeyLock has on one session, and how many more it may take before it must count the server's. A session
 * stacks a lock that it takes again, as through a second manager.
 */
final class HeldLocks {
    private final Map<Long, Integer> times = new HashMap<>();
    private int allowed;

    synchronized void add(long number) {
        times.merge(number, 1, Integer::sum);
    }

    synchronized void remove(long number) {
        if (times.computeIfPresent(number, (lock, count) -> count == 1 ? null : count - 1) == null) {
            // Room that was seen earlier may be another session's by now.
            allowed = Math.max(0, allowed - 1);
        }
    }

    synchronized boolean contains(long number) {
        return times.containsKey(number);
    }

    /** The first step needs no allowance. */
    synchronized int room(int step) {
        return Math.max(0, Math.max(step, allowed) - times.size());
    }

    synchronized void allow(int step) {
        allowed = times.size() + step;
    }
}
