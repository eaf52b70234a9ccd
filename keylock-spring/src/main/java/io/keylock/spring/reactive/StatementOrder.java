package io.keylock.spring.reactive;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Hands one connection's statements to the driver in the order of their subscriptions, although some have to wait first. */
@SuppressWarnings("FutureReturnValueIgnored")
final class StatementOrder {
    /** Completes when the latest one that had to wait has reached the driver, or given up, and so has each before it. */
    private final AtomicReference<CompletableFuture<Boolean>> last =
            new AtomicReference<>(CompletableFuture.completedFuture(true));

    boolean isClear() {
        return requireNonNull(last.get()).isDone();
    }

    /** For one subscription, which must follow at once. */
    <T> Flux<T> after(Mono<Void> wait, Publisher<T> execution) {
        CompletableFuture<Boolean> sent = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = last.getAndSet(sent);
        // On another thread, so that a long line does not grow the stack.
        Mono<Boolean> turn =
                earlier.isDone() ? Mono.empty() : Mono.fromFuture(earlier, true).publishOn(Schedulers.parallel());
        // Either it is sent or it is cancelled, so that a rollback after a cancel cannot get ahead of it.
        AtomicBoolean settled = new AtomicBoolean();
        Publisher<T> sending = subscriber -> {
            if (!settled.getAndSet(true)) {
                try {
                    execution.subscribe(subscriber);
                } finally {
                    sent.complete(true);
                }
            }
        };
        return turn.then(wait).thenMany(sending).doFinally(signal -> {
            if (!settled.getAndSet(true)) {
                earlier.thenRunAsync(() -> sent.complete(true), Schedulers.parallel()::schedule);
            }
        });
    }

    /** For a commit, a rollback or a savepoint. */
    Mono<Void> inTurn(Publisher<?> command) {
        return Flux.defer(() -> isClear()
                        ? Flux.from(command).then()
                        : after(Mono.empty(), command).then())
                .then();
    }
}
