package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The keys of one subscription. Their users are the subscription and each transaction that it has joined, and the last to
 * leave gives them back. So a cancelled call keeps them through the rollback or commit that goes on without it.
 */
@SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"})
final class SubscriptionHold {
    private final AtomicInteger users = new AtomicInteger(1);
    private final AtomicBoolean subscribed = new AtomicBoolean(true);
    private final CompletableFuture<Boolean> noUsers = new CompletableFuture<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final ContextView context;
    private final @Nullable SubscriptionHold caller;
    private final CallConnections ofCall;

    /** Null outside any transaction. */
    private final @Nullable TransactionTurns siblings;

    final Turn turn;

    private volatile @Nullable CompletableFuture<?> call;
    private volatile boolean committed;

    SubscriptionHold(LockSpec spec, ContextView context) {
        this.context = context;
        this.caller = context.getOrDefault(SubscriptionHold.class, null);
        this.ofCall = new CallConnections(context);
        this.turn = new Turn(spec, caller == null ? null : caller.turn);
        TransactionContext transaction = context.getOrDefault(TransactionContext.class, null);
        this.siblings = transaction == null ? null : TransactionTurns.of(transaction);
    }

    /** Whether a call of its own subscriber may have to wait for it. */
    boolean mayBeAwaited() {
        return turn.around != null || siblings != null;
    }

    /** False if the subscription has been cancelled and its keys are gone, so that its work must not start. */
    static boolean joinTransactionOf(ContextView context) {
        SubscriptionHold hold = context.getOrDefault(SubscriptionHold.class, null);
        return hold == null || (hold.subscribed.get() && hold.join(context));
    }

    Context addTo(Context inner) {
        return new WatchedContext(
                inner.put(SubscriptionHold.class, this).put(CallConnections.class, ofCall), this::onUse);
    }

    /** For a copy of its work's context. It tells the calls around this one too, as the original would. */
    Context watchAll(Context copy) {
        return new WatchedContext(caller == null ? copy : caller.watchAll(copy), this::onUse);
    }

    private void onUse(TransactionContext transaction) {
        if (subscribed.get() && isOpen(transaction)) {
            join(transaction);
        }
    }

    /** Empty if the call is skipped. */
    Mono<KeyLock> take(KeyLockManager locks, boolean skips) {
        return Mono.defer(() -> {
            // Before the wait, while the caller's transaction is sure to be open.
            join(context);
            Mono<KeyLock> asking = ask(locks, skips).doOnNext(lock -> watchCallersTransaction());
            return siblings == null ? asking : siblings.await(turn).then(asking);
        });
    }

    private void watchCallersTransaction() {
        context.<TransactionContext>getOrEmpty(TransactionContext.class).ifPresent(this::onUse);
    }

    private Mono<KeyLock> ask(KeyLockManager locks, boolean skips) {
        return Mono.create(sink -> {
            Duration wait =
                    turn.spec.longestWait().orElseGet(() -> locks.settings().waitTimeout());
            LockSpec spec = turn.askWithin(siblings == null ? turn.around : siblings.outerOf(turn), !wait.isZero());
            CompletableFuture<Boolean> made = locks.callAsync(spec, given -> start(given, sink));
            call = made;
            made.whenComplete((value, failure) -> ended(failure, skips, sink));
            if (!subscribed.get()) {
                abandon();
            }
            turn.alertNested();
        });
    }

    /** The work has ended. Completes after the release, or at once if a transaction keeps the keys. */
    <T> Mono<T> end() {
        return Mono.defer(() -> {
            turn.end();
            return subscribed.getAndSet(false) ? leave() : Mono.empty();
        });
    }

    void abandon() {
        if (subscribed.getAndSet(false)) {
            var unusedRelease = leave();
        }
        CompletableFuture<?> waiting = call;
        if (waiting != null && turn.lock() == null) {
            waiting.cancel(false);
        }
        turn.end();
    }

    private CompletableFuture<Boolean> start(KeyLock given, MonoSink<KeyLock> sink) {
        if (!subscribed.get()) {
            return CompletableFuture.completedFuture(true);
        }
        turn.begin(given);
        sink.success(given);
        return noUsers;
    }

    private void ended(@Nullable Throwable failure, boolean skips, MonoSink<KeyLock> sink) {
        if (turn.lock() != null && failure != null && !(committed && failure instanceof KeyLockLostException)) {
            released.completeExceptionally(failure);
            return;
        }
        released.complete(true);
        if (turn.lock() == null && failure != null && subscribed.get()) {
            if (skips && failure instanceof KeyLockTimeoutException) {
                sink.success();
            } else {
                sink.error(failure);
            }
        }
    }

    private <T> Mono<T> leave() {
        if (users.decrementAndGet() > 0) {
            return Mono.empty();
        }
        noUsers.complete(true);
        return turn.lock() == null
                ? Mono.empty()
                : Mono.fromFuture(released, true).then(Mono.empty());
    }

    private boolean join(ContextView where) {
        TransactionContext transaction = transactionOf(where);
        return transaction == null || join(transaction);
    }

    private boolean join(TransactionContext transaction) {
        // Calls within one transaction may run side by side, and Spring does not guard its list.
        synchronized (transaction) {
            UntilCompletion joined = joined(transaction);
            if (joined != null) {
                joined.watchConnections();
                return true;
            }
            if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
                return false;
            }
            joined = new UntilCompletion(transaction, turn, ofCall, () -> committed = true, this::leave);
            try {
                joined.register();
            } catch (IllegalStateException endedMeanwhile) {
                var unusedRelease = leave();
                throw endedMeanwhile;
            }
            joined.watchConnections();
            return true;
        }
    }

    private static @Nullable TransactionContext transactionOf(ContextView context) {
        TransactionContext found = context.getOrDefault(TransactionContext.class, null);
        return found != null && isOpen(found) ? found : null;
    }

    private static boolean isOpen(TransactionContext transaction) {
        return transaction.isActualTransactionActive() && transaction.getSynchronizations() != null;
    }

    private @Nullable UntilCompletion joined(TransactionContext transaction) {
        Set<TransactionSynchronization> all = transaction.getSynchronizations();
        for (TransactionSynchronization each : all == null ? Set.<TransactionSynchronization>of() : all) {
            if (each instanceof UntilCompletion own && own.turn == turn) {
                return own;
            }
        }
        return null;
    }
}
