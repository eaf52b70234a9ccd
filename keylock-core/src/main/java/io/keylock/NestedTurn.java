package io.keylock;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One asynchronous call's turn at a key. The calls that enter the key again from inside it go one at a time. Readers do
 * too, since a call inside a reader may write. A turn lasts until its call, and every call inside it, has left.
 *
 * <p>The turns of one hold form a tree, which the monitor of its root guards.
 */
final class NestedTurn {
    private final NestedTurn root;
    private final @Nullable NestedTurn around;

    /** Runs inside the monitor. */
    private final Runnable wake;

    private final Set<NestedTurn> inside = new LinkedHashSet<>(0);
    private boolean left;
    private volatile boolean begun;

    /** For the call that took the key. */
    NestedTurn() {
        this.root = this;
        this.around = null;
        this.wake = () -> {};
    }

    private NestedTurn(NestedTurn around, Runnable wake) {
        this.root = around.root;
        this.around = around;
        this.wake = wake;
    }

    /** A place in the line inside this turn, or null if its call has left. One that begins at once is not woken. */
    @Nullable
    NestedTurn enter(Runnable onTurn) {
        synchronized (root) {
            if (left) {
                return null;
            }
            NestedTurn next = new NestedTurn(this, onTurn);
            next.begun = inside.isEmpty();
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
        NestedTurn first = inside.isEmpty() ? null : inside.iterator().next();
        if (first != null && !first.begun) {
            first.begun = true;
            first.wake.run();
        }
    }
}
