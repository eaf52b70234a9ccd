package io.keylock.spring.reactive;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.spi.CallKeys;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * One call's part in one transaction: it checks the commit, and leaves the keys, once, when the transaction has ended.
 *
 * <p>Spring reports no completion after another callback has failed, or a cancel inside an inner transaction. So it also
 * leaves a moment after it has seen the commit, or the end of the transaction's connections.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class UntilCompletion implements TransactionSynchronization {
    private static final boolean R2DBC =
            ClassUtils.isPresent(R2dbcHints.HOLDER, UntilCompletion.class.getClassLoader());

    /** Long enough for other callbacks to run first, as they do when all goes well. */
    private static final Duration SILENCE = Duration.ofSeconds(2);

    final Turn turn;

    private final TransactionContext transaction;
    private final CallConnections ofCall;
    private final Runnable onCommit;
    private final Supplier<Mono<Void>> leave;
    private final TransactionTurns turns;
    private final CompletableFuture<Boolean> over = new CompletableFuture<>();

    /** The transaction's monitor guards it. */
    private @Nullable R2dbcWatch connections;

    UntilCompletion(
            TransactionContext transaction,
            Turn turn,
            CallConnections ofCall,
            Runnable onCommit,
            Supplier<Mono<Void>> leave) {
        this.transaction = transaction;
        this.turn = turn;
        this.ofCall = ofCall;
        this.onCommit = onCommit;
        this.leave = leave;
        this.turns = TransactionTurns.of(transaction);
    }

    /** Under the transaction's monitor. Throws {@link IllegalStateException} if the transaction has ended. */
    void register() {
        TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
        manager.registerSynchronization(new FirstAfterCommit());
        manager.registerSynchronization(this);
        turns.add(turn);
    }

    /** Under that monitor too. It acts once, when the call has its keys, and throws if the body must not start. */
    void watchConnections() {
        KeyLock held = turn.lock();
        if (R2DBC && connections == null && !over.isDone() && held instanceof CallKeys keys) {
            R2dbcWatch watch = new R2dbcWatch(held, keys, transaction.isCurrentTransactionReadOnly(), ofCall);
            connections = watch;
            try {
                watch.begin(transaction, keys, turn.spec.keys());
            } finally {
                watch.onceAllHaveEnded(this::finishUnlessTold);
            }
        }
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
        KeyLock held = turn.lock();
        R2dbcWatch watch = watch();
        return held == null || (watch != null && watch.checksCommit())
                ? Mono.empty()
                : Mono.<Void>fromRunnable(held::ensureHeld).subscribeOn(Schedulers.boundedElastic());
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
        return finish();
    }

    private void finishUnlessTold() {
        Mono.delay(SILENCE)
                .takeUntilOther(Mono.fromFuture(over, true))
                .flatMap(silent -> finish())
                .subscribe();
    }

    private Mono<Void> finish() {
        if (!over.complete(true)) {
            return Mono.empty();
        }
        Mono<Void> release = Mono.defer(() -> {
            turns.remove(turn);
            return leave.get().onErrorComplete(KeyLockLostException.class);
        });
        R2dbcWatch watch = watch();
        if (watch == null) {
            return release;
        }
        if (!watch.passToOuterTransactions()) {
            return watch.end().then(release);
        }
        watch.end().then(release).subscribe();
        return Mono.empty();
    }

    /** Never one that is still beginning. */
    private @Nullable R2dbcWatch watch() {
        synchronized (transaction) {
            return connections;
        }
    }

    /** Ahead of any callback that could fail. */
    private final class FirstAfterCommit implements TransactionSynchronization, Ordered {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public Mono<Void> afterCommit() {
            onCommit.run();
            finishUnlessTold();
            return Mono.empty();
        }
    }
}
