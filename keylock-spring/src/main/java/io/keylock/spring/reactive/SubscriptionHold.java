package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.scheduler.Schedulers;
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

    /** Null outside any transaction. */
    private final @Nullable TransactionTurns siblings;

    final Turn turn;

    private volatile @Nullable CompletableFuture<?> call;
    private volatile boolean committed;

    SubscriptionHold(LockSpec spec, ContextView context) {
        this.context = context;
        SubscriptionHold caller = context.getOrDefault(SubscriptionHold.class, null);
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
        return new WatchedContext(inner.put(SubscriptionHold.class, this), transaction -> {
            if (subscribed.get() && isOpen(transaction)) {
                join(transaction);
            }
        });
    }

    /** Empty if the call is skipped. */
    Mono<KeyLock> take(KeyLockManager locks, boolean skips) {
        return Mono.defer(() -> {
            // Before the wait, while the caller's transaction is sure to be open.
            join(context);
            return siblings == null ? ask(locks, skips) : siblings.await(turn).then(ask(locks, skips));
        });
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
            if (hasJoined(transaction)) {
                return true;
            }
            if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
                return false;
            }
            try {
                TransactionTurns turns = TransactionTurns.of(transaction);
                new TransactionSynchronizationManager(transaction).registerSynchronization(new UntilCompletion(turns));
                turns.add(turn);
                return true;
            } catch (IllegalStateException endedMeanwhile) {
                var unusedRelease = leave();
                throw endedMeanwhile;
            }
        }
    }

    private static @Nullable TransactionContext transactionOf(ContextView context) {
        TransactionContext found = context.getOrDefault(TransactionContext.class, null);
        return found != null && isOpen(found) ? found : null;
    }

    private static boolean isOpen(TransactionContext transaction) {
        return transaction.isActualTransactionActive() && transaction.getSynchronizations() != null;
    }

    private boolean hasJoined(TransactionContext transaction) {
        var all = transaction.getSynchronizations();
        return all != null && all.stream().anyMatch(each -> each instanceof UntilCompletion own && own.hold() == this);
    }

    private final class UntilCompletion implements TransactionSynchronization {
        private final TransactionTurns turns;

        UntilCompletion(TransactionTurns turns) {
            this.turns = turns;
        }

        SubscriptionHold hold() {
            return SubscriptionHold.this;
        }

        @Override
        public Mono<Void> beforeCommit(boolean readOnly) {
            KeyLock held = turn.lock();
            return held == null
                    ? Mono.empty()
                    : Mono.<Void>fromRunnable(held::ensureHeld).subscribeOn(Schedulers.boundedElastic());
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            turns.remove(turn);
            if (status == STATUS_COMMITTED) {
                committed = true;
            }
            return SubscriptionHold.this.<Void>leave().onErrorComplete(KeyLockLostException.class);
        }
    }
}
