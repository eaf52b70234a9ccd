package io.keylock.spring.reactive;

import java.util.concurrent.atomic.AtomicLong;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Lets a locked Flux run ahead of its subscriber while another call waits for its turn. That call may be the subscriber's own,
 * made for an element, and then neither would ever go on.
 */
final class RunningAhead<T> extends BaseSubscriber<T> {
    /** An endless Flux must fail before it fills the heap. */
    private static final int MOST_ELEMENTS = 1_000_000;

    private final Turn turn;
    private final FluxSink<T> sink;
    private final AtomicLong delivered;

    /** Totals: what the subscriber has asked for, what the work has been asked for, and what it has given. */
    private final AtomicLong wanted = new AtomicLong();

    private final AtomicLong requested = new AtomicLong();
    private final AtomicLong produced = new AtomicLong();

    private RunningAhead(Turn turn, FluxSink<T> sink, AtomicLong delivered) {
        this.turn = turn;
        this.sink = sink;
        this.delivered = delivered;
    }

    /** For one subscription. */
    static <T> Flux<T> whileAwaited(Turn turn, Flux<T> locked) {
        AtomicLong delivered = new AtomicLong();
        return Flux.<T>create(sink -> locked.subscribe(new RunningAhead<>(turn, sink, delivered)))
                .doOnNext(element -> delivered.incrementAndGet());
    }

    @Override
    public Context currentContext() {
        return Context.of(sink.contextView());
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        turn.onAwaited(this::pull);
        sink.onCancel(this).onRequest(more -> {
            wanted.accumulateAndGet(more, Operators::addCap);
            pull();
        });
        pull();
    }

    @Override
    protected void hookOnNext(T element) {
        if (produced.incrementAndGet() - delivered.get() > MOST_ELEMENTS) {
            throw new IllegalStateException(
                    "A call waits for the key of a locked Flux that is more than " + MOST_ELEMENTS
                            + " elements ahead of its subscriber. Make that call inside the method that returns the Flux, or after it has ended.");
        }
        sink.next(element);
        pull();
    }

    @Override
    protected void hookOnError(Throwable failure) {
        sink.error(failure);
    }

    @Override
    protected void hookOnComplete() {
        sink.complete();
    }

    /** Ahead by one element at a time, since demand cannot be taken back when the waiter leaves. */
    private void pull() {
        long given = produced.get();
        long asked = wanted.get();
        long total = asked <= given && turn.isAwaited() ? given + 1 : asked;
        long before = requested.getAndAccumulate(total, Math::max);
        if (total > before) {
            request(total == Long.MAX_VALUE ? total : total - before);
        }
    }
}
