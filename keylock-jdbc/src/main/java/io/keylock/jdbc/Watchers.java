package io.keylock.jdbc;

import io.keylock.spi.TransactionScope.Participant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The holds that want to hear of this thread's transactions. A thread with none keeps nothing. */
final class Watchers {
    private static final ThreadLocal<@Nullable Set<Participant>> OF_THREAD = new ThreadLocal<>();

    private Watchers() {}

    static void add(Participant participant) {
        Set<Participant> watchers = OF_THREAD.get();
        if (watchers == null) {
            watchers = new LinkedHashSet<>(4);
            OF_THREAD.set(watchers);
        }
        watchers.add(participant);
    }

    static void remove(Participant participant) {
        Set<Participant> watchers = OF_THREAD.get();
        if (watchers != null && watchers.remove(participant) && watchers.isEmpty()) {
            OF_THREAD.set(null);
        }
    }

    /** A live view. */
    static Collection<Participant> all() {
        Set<Participant> watchers = OF_THREAD.get();
        return watchers == null ? List.of() : watchers;
    }
}
