package io.keylock;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous call's turn at a key. The calls that enter the key again from inside it go in order, and only readers
 * among them overlap. A turn lasts until its call, and every call inside it, has left.
 *
 * <p>The turns of one hold form a tree, which the monitor of its root guards.
 */
final class NestedTurn {
    private final NestedTurn root;
    private final @Nullable NestedTurn around;
    private final boolean shared;

    /** Runs inside the monitor. */
    private final Runnable wake;

    private final Set<NestedTurn> inside = new LinkedHashSet<>(0);
    private boolean left;
    private volatile boolean begun;

    /** For the call that took the key. */
    NestedTurn() {
        this.root = this;
        this.around = null;
        this.shared = false;
        this.wake = () -> {};
    }

    private NestedTurn(NestedTurn around, boolean shared, Runnable wake) {
        this.root = around.root;
        this.around = around;
        this.shared = shared;
        this.wake = wake;
    }

    /** A place in the line inside this turn, or null if its call has left. One that begins at once is not woken. */
    @Nullable
    NestedTurn enter(boolean asReader, Runnable onTurn) {
        synchronized (root) {
            if (left) {
                return null;
            }
            NestedTurn next = new NestedTurn(this, asReader, onTurn);
            next.begun = inside.isEmpty() || (asReader && inside.stream().allMatch(each -> each.shared));
            inside.add(next);
            return next;
        }
    }

    boolean hasBegun() {
        return begun;
    }

    /** Also for a call that gives up before its turn. */
    void leave() {
        synchronized (root) {
            left = true;
            for (NestedTurn each = this;
                    each.left && each.inside.isEmpty() && each.around != null;
                    each = each.around) {
                each.around.inside.remove(each);
                each.around.admit();
            }
        }
    }

    private void admit() {
        boolean first = true;
        for (NestedTurn each : inside) {
            if (!each.begun && (first || each.shared)) {
                each.begun = true;
                each.wake.run();
            }
            if (!each.shared) {
                return;
            }
            first = false;
        }
    }
}
