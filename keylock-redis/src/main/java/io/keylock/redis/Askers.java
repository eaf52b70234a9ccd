package io.keylock.redis;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.redis.Wakeups.Bell;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The backend's threads that ask to join each key, in the order in which they came. Every script reads a key's whole
 * line, so only the first few keep a place in it. The others ask once, and again when they have moved up.
 */
final class Askers {
    static final int MOST_IN_LINE = 32;

    @GuardedBy("this")
    private final Map<String, Set<Bell>> byKey = new HashMap<>();

    synchronized void add(String key, Bell bell) {
        Set<Bell> askers = byKey.computeIfAbsent(key, first -> new LinkedHashSet<>());
        askers.add(bell);
        bell.heldBack = askers.size() > MOST_IN_LINE;
    }

    synchronized void remove(String key, Bell bell) {
        Set<Bell> askers = byKey.get(key);
        if (askers == null || !askers.remove(bell)) {
            return;
        }
        if (askers.isEmpty()) {
            byKey.remove(key);
        } else if (!bell.heldBack && askers.size() >= MOST_IN_LINE) {
            Bell next = askers.stream().skip(MOST_IN_LINE - 1).findFirst().orElseThrow();
            next.heldBack = false;
            next.ring();
        }
    }
}
