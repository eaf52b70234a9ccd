package io.keylock.spring.reactive;

import java.util.concurrent.CompletableFuture;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/**
 * Lets a locked Flux run ahead of its subscriber once another call waits for its turn. That call may be the subscriber's own,
 * made for an element, and then neither would ever go on.
 */
final class RunningAhead<T> extends BaseSubscriber<T> {
    /** An endless Flux must fail before it fills the heap. */
    private static final int MOST_ELEMENTS = 1_000_000;

    private final CompletableFuture<?> awaited;
    private final FluxSink<T> sink;
    private int unasked;

    private RunningAhead(CompletableFuture<?> awaited, FluxSink<T> sink) {
        this.awaited = awaited;
        this.sink = sink;
    }

    static <T> Flux<T> once(CompletableFuture<?> awaited, Flux<T> locked) {
        return Flux.create(sink -> locked.subscribe(new RunningAhead<>(awaited, sink)));
    }

    @Override
    public Context currentContext() {
        return Context.of(sink.contextView());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    protected void hookOnSubscribe(Subscription subscription) {
        sink.onCancel(this).onRequest(this::request);
        awaited.thenRun(this::requestUnbounded);
    }

    @Override
    protected void hookOnNext(T element) {
        if (sink.requestedFromDownstream() == 0 && ++unasked > MOST_ELEMENTS) {
            throw new IllegalStateException(
                    "A call waits for the key of a locked Flux that is more than " + MOST_ELEMENTS
                            + " elements ahead of its subscriber. Make that call inside the method that returns the Flux, or after it has ended.");
        }
        sink.next(element);
    }

    @Override
    protected void hookOnError(Throwable failure) {
        sink.error(failure);
    }

    @Override
    protected void hookOnComplete() {
        sink.complete();
    }
}
