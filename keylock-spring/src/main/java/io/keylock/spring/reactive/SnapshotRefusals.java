package io.keylock.spring.reactive;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** The connections that one call's work may not use. It is in that work's context, so work beside the call is not refused. */
final class SnapshotRefusals {
    final Map<Object, Supplier<RuntimeException>> byConnection = new ConcurrentHashMap<>(0);

    private final @Nullable SnapshotRefusals around;

    SnapshotRefusals(ContextView ofCaller) {
        this.around = ofCaller.getOrDefault(SnapshotRefusals.class, null);
    }

    static void check(ContextView context, Object connection) {
        SnapshotRefusals each = context.getOrDefault(SnapshotRefusals.class, null);
        for (; each != null; each = each.around) {
            Supplier<RuntimeException> refusal = each.byConnection.get(connection);
            if (refusal != null) {
                throw refusal.get();
            }
        }
    }
}
