package io.keylock;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keys whose last holder left a commit in doubt. The holder adds its key before it gives it back, and the next one looks
 * after it has taken it, so the table orders the two. An entry goes when its commit is settled.
 */
final class UnsettledKeys {
    private final Map<String, CompletableFuture<?>> commits = new ConcurrentHashMap<>();

    /** Spares the tuned path the map until the first doubt. Ordered by the table, as the entries are. */
    private boolean everUsed;

    @SuppressWarnings("FutureReturnValueIgnored")
    void add(String key, CompletableFuture<?> settled) {
        everUsed = true;
        // Each member of a group may leave one.
        CompletableFuture<?> all = commits.merge(key, settled, CompletableFuture::allOf);
        all.whenComplete((result, failure) -> commits.remove(key, all));
    }

    boolean has(String key) {
        return everUsed && commits.containsKey(key);
    }
}
