package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import java.util.Collections;
import java.util.List;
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
@SuppressWarnings("FutureReturnValueIgnored")
final class SubscriptionHold {
    private final AtomicInteger users = new AtomicInteger(1);
    private final AtomicBoolean subscribed = new AtomicBoolean(true);
    private final CompletableFuture<Boolean> noUsers = new CompletableFuture<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final CompletableFuture<Boolean> turnOver = new CompletableFuture<>();
    private final LockSpec spec;
    private final ContextView context;
    private final @Nullable SubscriptionHold around;

    /** A Flux may end only once its subscriber's own calls have, so its turn is over as soon as it has the keys. */
    private final boolean streams;

    private volatile @Nullable SubscriptionHold outer;
    private volatile @Nullable CompletableFuture<?> call;
    private volatile @Nullable KeyLock lock;
    private volatile boolean committed;

    SubscriptionHold(LockSpec spec, ContextView context, boolean streams) {
        this.spec = spec;
        this.context = context;
        this.streams = streams;
        this.around = context.getOrDefault(SubscriptionHold.class, null);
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
            return awaitTurn().then(ask(locks, skips));
        });
    }

    /**
     * Calls side by side in one transaction go in the order in which they joined it. One that queued for a key instead would
     * wait for its own transaction, and one that entered it at once would overlap the other's work.
     */
    private Mono<Void> awaitTurn() {
        TransactionContext transaction = transactionOf(context);
        if (transaction == null) {
            return Mono.empty();
        }
        CompletableFuture<?>[] ahead = joined(transaction).stream()
                .takeWhile(each -> each != this)
                .filter(each -> each.around == around && !each.turnOver.isDone() && each.overlaps(spec))
                .map(each -> each.turnOver)
                .toArray(CompletableFuture<?>[]::new);
        // On another thread, so that a line of calls whose work ends at once does not grow the stack.
        return ahead.length == 0
                ? Mono.empty()
                : Mono.fromFuture(CompletableFuture.allOf(ahead), true).publishOn(Schedulers.parallel());
    }

    private Mono<KeyLock> ask(KeyLockManager locks, boolean skips) {
        return Mono.create(sink -> {
            SubscriptionHold found = findOuter();
            outer = found;
            KeyLock within = found == null ? null : found.lock;
            CompletableFuture<Boolean> made =
                    locks.callAsync(within == null ? spec : spec.within(within), given -> start(given, sink));
            call = made;
            made.whenComplete((value, failure) -> ended(failure, skips, sink));
            if (!subscribed.get()) {
                abandon();
            }
        });
    }

    /** The work has ended. Completes after the release, or at once if a transaction keeps the keys. */
    <T> Mono<T> end() {
        return Mono.defer(() -> {
            turnOver.complete(true);
            return subscribed.getAndSet(false) ? leave() : Mono.empty();
        });
    }

    void abandon() {
        if (subscribed.getAndSet(false)) {
            var unusedRelease = leave();
        }
        CompletableFuture<?> waiting = call;
        if (waiting != null && lock == null) {
            waiting.cancel(false);
        }
        turnOver.complete(true);
    }

    private CompletableFuture<Boolean> start(KeyLock given, MonoSink<KeyLock> sink) {
        if (!subscribed.get()) {
            return CompletableFuture.completedFuture(true);
        }
        lock = given;
        if (streams) {
            turnOver.complete(true);
        }
        sink.success(given);
        return noUsers;
    }

    private void ended(@Nullable Throwable failure, boolean skips, MonoSink<KeyLock> sink) {
        if (lock != null && failure != null && !(committed && failure instanceof KeyLockLostException)) {
            released.completeExceptionally(failure);
            return;
        }
        released.complete(true);
        if (lock == null && failure != null && subscribed.get()) {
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
        return lock == null ? Mono.empty() : Mono.fromFuture(released, true).then(Mono.empty());
    }

    private boolean join(ContextView where) {
        TransactionContext transaction = transactionOf(where);
        return transaction == null || join(transaction);
    }

    private boolean join(TransactionContext transaction) {
        // Calls within one transaction may run side by side, and Spring does not guard its list.
        synchronized (transaction) {
            if (joined(transaction).contains(this)) {
                return true;
            }
            if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
                return false;
            }
            try {
                new TransactionSynchronizationManager(transaction).registerSynchronization(new UntilCompletion());
                return true;
            } catch (IllegalStateException endedMeanwhile) {
                var unusedRelease = leave();
                throw endedMeanwhile;
            }
        }
    }

    /** The call around this one, or an earlier one whose keys the same transaction still keeps. */
    private @Nullable SubscriptionHold findOuter() {
        TransactionContext transaction = transactionOf(context);
        if (transaction == null) {
            return around;
        }
        SubscriptionHold best = around;
        long most = around == null ? 0 : around.countHeld(spec);
        List<SubscriptionHold> earlier =
                joined(transaction).stream().filter(each -> each.lock != null).toList();
        if (!earlier.isEmpty()) {
            // The latest is within all before it, unless they waited side by side.
            SubscriptionHold latest = earlier.get(earlier.size() - 1);
            long held = latest.countHeld(spec);
            if (held >= most) {
                best = latest;
                most = held;
            }
        }
        return most > 0
                ? best
                : earlier.stream()
                        .filter(each -> each.overlaps(spec))
                        .findFirst()
                        .orElse(best);
    }

    private boolean overlaps(LockSpec other) {
        return !Collections.disjoint(spec.keys(), other.keys());
    }

    private long countHeld(LockSpec wanted) {
        return wanted.keys().stream().filter(this::covers).count();
    }

    private boolean covers(String key) {
        for (SubscriptionHold each = this; each != null; each = each.outer) {
            if (each.spec.keys().contains(key)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable TransactionContext transactionOf(ContextView context) {
        TransactionContext found = context.getOrDefault(TransactionContext.class, null);
        return found != null && isOpen(found) ? found : null;
    }

    private static boolean isOpen(TransactionContext transaction) {
        return transaction.isActualTransactionActive() && transaction.getSynchronizations() != null;
    }

    private static List<SubscriptionHold> joined(TransactionContext transaction) {
        synchronized (transaction) {
            var all = transaction.getSynchronizations();
            return all == null
                    ? List.of()
                    : all.stream()
                            .filter(UntilCompletion.class::isInstance)
                            .map(each -> ((UntilCompletion) each).hold())
                            .toList();
        }
    }

    private final class UntilCompletion implements TransactionSynchronization {
        SubscriptionHold hold() {
            return SubscriptionHold.this;
        }

        @Override
        public Mono<Void> beforeCommit(boolean readOnly) {
            KeyLock held = lock;
            return held == null
                    ? Mono.empty()
                    : Mono.<Void>fromRunnable(held::ensureHeld).subscribeOn(Schedulers.boundedElastic());
        }

        @Override
        public Mono<Void> afterCompletion(int status) {
            if (status == STATUS_COMMITTED) {
                committed = true;
            }
            return SubscriptionHold.this.<Void>leave().onErrorComplete(KeyLockLostException.class);
        }
    }
}
