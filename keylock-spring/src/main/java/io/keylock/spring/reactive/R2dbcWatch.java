package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.spi.CallKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.core.publisher.Mono;

/** What a call that has its keys asks of the R2DBC connections of one transaction, until that ends. */
final class R2dbcWatch {
    private final List<R2dbcConnection> connections = new ArrayList<>(1);
    private final R2dbcGuards.Member member;
    private final CallConnections ofCall;
    private final boolean readOnly;
    private boolean hasOtherResources;

    R2dbcWatch(KeyLock lock, CallKeys keys, boolean readOnly, CallConnections ofCall) {
        this.member = new R2dbcGuards.Member(lock, keys.guards());
        this.readOnly = readOnly;
        this.ofCall = ofCall;
    }

    /** Under the transaction's monitor. Throws if the body must not start. */
    void begin(TransactionContext transaction, CallKeys policy, List<String> keys) {
        for (Object resource : List.copyOf(transaction.getResources().values())) {
            R2dbcConnection connection =
                    resource instanceof ConnectionHolder holder ? R2dbcConnection.of(holder) : null;
            // The connection of a transaction around this one, under another manager, may be watched already.
            if (connection == null || ofCall.watched.putIfAbsent(connection, Optional.empty()) != null) {
                hasOtherResources |= !(resource instanceof TransactionTurns);
                continue;
            }
            connections.add(connection);
            connection.guards.add(member);
            if (!readOnly) {
                connection.guards.addWriter(member);
            }
            String late = connection.firstNewerThanSnapshot(keys);
            Supplier<RuntimeException> refusal = late == null ? null : policy.refusalOfOlderSnapshot(late);
            ofCall.watched.put(connection, Optional.ofNullable(refusal));
        }
    }

    /** Whether the commit is sure to be a connection's that checks the lock by itself. */
    boolean checksCommit() {
        return !hasOtherResources
                && connections.size() == 1
                && connections.get(0).guards.checks(member);
    }

    /** Ends it, once the transactions of all its connections have ended. One of another manager may outlast this one. */
    Mono<Void> end() {
        return Mono.fromFuture(allEnded(), true).doOnSuccess(none -> {
            for (R2dbcConnection connection : connections) {
                connection.guards.remove(member);
                ofCall.watched.remove(connection);
            }
        });
    }

    /** Has the connections whose transactions go on check their commits. False if there are none. */
    boolean passToOuterTransactions() {
        List<R2dbcConnection> open =
                connections.stream().filter(each -> !each.ended.isDone()).toList();
        open.forEach(each -> each.guards.addWriter(member));
        return !open.isEmpty();
    }

    /** Never, if it watches none. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void onceAllHaveEnded(Runnable action) {
        if (!connections.isEmpty()) {
            allEnded().thenRun(action);
        }
    }

    private CompletableFuture<Void> allEnded() {
        return CompletableFuture.allOf(
                connections.stream().map(connection -> connection.ended).toArray(CompletableFuture<?>[]::new));
    }
}
