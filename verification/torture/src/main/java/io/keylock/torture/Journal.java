package io.keylock.torture;

import io.keylock.torture.client.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** What the clients have logged, and what the torture has seen of them. */
final class Journal {
    final Map<Long, Outcome> outcomes = new ConcurrentHashMap<>();
    final Groups groups = new Groups();
    final AtomicInteger acknowledged = new AtomicInteger();

    final AtomicInteger annotated = new AtomicInteger();

    /** The clients that had no chance to log their last transfers. */
    final Set<Integer> killed = ConcurrentHashMap.newKeySet();

    final List<String> stalls = new CopyOnWriteArrayList<>();
    final List<String> leftBehind = new CopyOnWriteArrayList<>();

    void add(long transferId, Outcome outcome) {
        outcomes.put(transferId, outcome);
        if (outcome == Outcome.ACKNOWLEDGED) {
            acknowledged.incrementAndGet();
        }
    }
}
