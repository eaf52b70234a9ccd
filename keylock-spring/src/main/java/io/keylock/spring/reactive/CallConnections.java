package io.keylock.spring.reactive;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** The connections that one call watches. It is in the context of the call's work, so work beside the call is not refused. */
final class CallConnections {
    /** For each, what a use of it must throw, if its snapshot is older than the call's keys. */
    final Map<Object, Optional<Supplier<RuntimeException>>> watched = new ConcurrentHashMap<>(0);

    private final @Nullable CallConnections around;

    CallConnections(ContextView ofCaller) {
        this.around = ofCaller.getOrDefault(CallConnections.class, null);
    }

    static Optional<Supplier<RuntimeException>> refusalOf(Object connection, ContextView context) {
        CallConnections each = context.getOrDefault(CallConnections.class, null);
        for (; each != null; each = each.around) {
            Optional<Supplier<RuntimeException>> refusal = each.watched.getOrDefault(connection, Optional.empty());
            if (refusal.isPresent()) {
                return refusal;
            }
        }
        return Optional.empty();
    }
}
