package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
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
    private final CompletableFuture<Boolean> turnOver = new CompletableFuture<>();
    private final LockSpec spec;
    private final ContextView context;
    private final @Nullable SubscriptionHold around;

    private final boolean streams;

    /** Completes when a call beside this one waits for it. */
    final CompletableFuture<Boolean> awaited = new CompletableFuture<>();

    /** The streams at work inside the outermost call, which all calls inside it share. */
    private final Set<SubscriptionHold> nestedStreams;

    /** Those whose turns in its transaction come first. The transaction's monitor guards it. */
    private List<SubscriptionHold> ahead = List.of();

    /** How many calls it is within. */
    private volatile int depth;

    private volatile @Nullable SubscriptionHold outer;
    private volatile @Nullable CompletableFuture<?> call;
    private volatile @Nullable KeyLock lock;
    private volatile boolean committed;

    SubscriptionHold(LockSpec spec, ContextView context, boolean streams) {
        this.spec = spec;
        this.context = context;
        this.streams = streams;
        SubscriptionHold caller = context.getOrDefault(SubscriptionHold.class, null);
        this.around = caller;
        this.nestedStreams = caller == null ? ConcurrentHashMap.newKeySet(0) : caller.nestedStreams;
    }

    /** Whether it is a Flux that a call of its own subscriber may have to wait for. */
    boolean mayBeAwaited() {
        return streams && (around != null || transactionOf(context) != null);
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
            if (around != null) {
                meetNestedStreams();
            }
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
        List<SubscriptionHold> first;
        synchronized (transaction) {
            List<SubscriptionHold> working = joined(transaction).stream()
                    .filter(each -> each == this || !each.turnOver.isDone())
                    .toList();
            first = working.stream()
                    .takeWhile(each -> each != this)
                    .filter(this::isRivalOf)
                    .toList();
            // Waiting for a call with the same caller closes no cycle, since that caller waits for it already.
            Set<SubscriptionHold> seen = new HashSet<>();
            if (first.stream().anyMatch(each -> each.around != around && each.waitsFor(this, working, seen))) {
                return Mono.error(
                        new KeyLockDeadlockException(
                                "Calls side by side in one transaction each have a key that"
                                        + " another needs. Take those keys in one call, or in the same order, or make the calls one after another."));
            }
            ahead = first;
        }
        first.forEach(each -> each.awaited.complete(true));
        CompletableFuture<?>[] turns = first.stream().map(each -> each.turnOver).toArray(CompletableFuture<?>[]::new);
        // On another thread, so that a line of calls whose work ends at once does not grow the stack.
        return turns.length == 0
                ? Mono.empty()
                : Mono.fromFuture(CompletableFuture.allOf(turns), true).publishOn(Schedulers.parallel());
    }

    /** A call waits for those ahead of it and for those inside it. */
    private boolean waitsFor(SubscriptionHold other, List<SubscriptionHold> working, Set<SubscriptionHold> seen) {
        return this == other
                || (!turnOver.isDone()
                        && seen.add(this)
                        && Stream.concat(ahead.stream(), working.stream().filter(each -> each.around == this))
                                .anyMatch(each -> each.waitsFor(other, working, seen)));
    }

    private void meetNestedStreams() {
        for (SubscriptionHold stream : nestedStreams) {
            if (isRivalOf(stream)
                    && !(spec.mode().isShared() && stream.spec.mode().isShared())) {
                stream.awaited.complete(true);
            }
        }
        if (streams) {
            nestedStreams.add(this);
            turnOver.thenRun(() -> nestedStreams.remove(this));
        }
    }

    /** Whether both want a key, and neither has it from a holder that the other is outside of. */
    private boolean isRivalOf(SubscriptionHold other) {
        return spec.keys().stream()
                .anyMatch(key -> other.spec.keys().contains(key) && holderAround(key) == other.holderAround(key));
    }

    private @Nullable SubscriptionHold holderAround(String key) {
        SubscriptionHold each = around;
        while (each != null && !each.spec.keys().contains(key)) {
            each = each.around;
        }
        return each;
    }

    private Mono<KeyLock> ask(KeyLockManager locks, boolean skips) {
        return Mono.create(sink -> {
            SubscriptionHold found = findOuter();
            outer = found;
            depth = found == null ? 0 : found.depth + 1;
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
        // Deepest first. That one is within all the others, unless they waited side by side.
        List<SubscriptionHold> earlier = joined(transaction).stream()
                .filter(each -> each.lock != null)
                .sorted(Comparator.comparingInt(each -> -each.depth))
                .toList();
        // Each keeps its turn until the transaction ends, so only a call within it can have the key.
        List<SubscriptionHold> keepers = spec.keys().stream()
                .flatMap(key -> earlier.stream()
                        .filter(each -> each.spec.keys().contains(key))
                        .limit(1))
                .distinct()
                .toList();
        return Stream.of(earlier.stream().limit(1), keepers.stream(), Stream.ofNullable(around))
                .flatMap(candidates -> candidates)
                .max(Comparator.<SubscriptionHold>comparingLong(each -> each.countHeld(spec))
                        .thenComparingLong(
                                each -> keepers.stream().filter(each::isWithin).count()))
                .orElse(null);
    }

    private boolean isWithin(SubscriptionHold other) {
        SubscriptionHold each = this;
        while (each != null && each != other) {
            each = each.outer;
        }
        return each != null;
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
