package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.TransactionLocks;
import org.jspecify.annotations.Nullable;

/**
 * The guards of all this thread's transactions. An inner transaction would wait for its own outer one, which keeps the
 * next holder out just as well.
 */
final class ThreadGuards {
    private ThreadGuards() {}

    static boolean holds(String name) {
        return holderOf(name) != null;
    }

    /** The slot that one of them has with that guard, or {@link TransactionLocks#NO_SLOT}. */
    static int slotOf(String name) {
        TransactionConnection holder = holderOf(name);
        return holder == null ? TransactionLocks.NO_SLOT : holder.slotOfGuard(name);
    }

    private static @Nullable TransactionConnection holderOf(String name) {
        for (FollowedTransaction each = ThreadTransactions.top(); each != null; each = each.below()) {
            for (TransactionConnection connection : each.knownConnections()) {
                if (connection.holdsGuard(name)) {
                    return connection;
                }
            }
        }
        return null;
    }
}
