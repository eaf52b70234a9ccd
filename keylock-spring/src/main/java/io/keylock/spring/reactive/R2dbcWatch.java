package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.spi.CallKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.transaction.reactive.TransactionContext;

/** What a call that has its keys asks of the R2DBC connections of one transaction, until that ends. */
final class R2dbcWatch {
    private final List<R2dbcConnection> connections = new ArrayList<>(1);
    private final R2dbcGuards.Member member;
    private final SnapshotRefusals refusals;
    private boolean hasOtherResources;

    R2dbcWatch(KeyLock lock, CallKeys keys, boolean readOnly, SnapshotRefusals refusals) {
        this.member = new R2dbcGuards.Member(lock, keys.guards(), readOnly);
        this.refusals = refusals;
    }

    /** Under the transaction's monitor. Throws if the body must not start. */
    void begin(TransactionContext transaction, CallKeys policy, List<String> keys) {
        for (Object resource : List.copyOf(transaction.getResources().values())) {
            R2dbcConnection connection =
                    resource instanceof ConnectionHolder holder ? R2dbcConnection.of(holder) : null;
            if (connection == null) {
                hasOtherResources |= !(resource instanceof TransactionTurns);
                continue;
            }
            connections.add(connection);
            connection.guards.add(member);
            String late = connection.firstNewerThanSnapshot(keys);
            Supplier<RuntimeException> refusal = late == null ? null : policy.refusalOfOlderSnapshot(late);
            if (refusal != null) {
                refusals.byConnection.put(connection, refusal);
            }
        }
    }

    /** Whether the commit is sure to be a connection's that checks the lock by itself. */
    boolean checksCommit() {
        return !hasOtherResources
                && connections.size() == 1
                && connections.get(0).guards.checks(member);
    }

    void end() {
        for (R2dbcConnection connection : connections) {
            connection.guards.remove(member);
            refusals.byConnection.remove(connection);
        }
    }
}
