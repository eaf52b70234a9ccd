package io.keylock.spring.reactive;

import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.reactive.ContextInjector;
import kotlinx.coroutines.reactor.ReactorContext;
import org.reactivestreams.Publisher;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Kotlin gives each publisher that a coroutine awaits a plain copy of its context, which would not show the transactions
 * begun there. It loads this as a service, and asks it about each such publisher, before or after making that copy.
 */
public final class CoroutineAwaits implements ContextInjector {
    /** The library that loads this also runs without the one for Reactor. */
    private static final boolean REACTOR =
            ClassUtils.isPresent("kotlinx.coroutines.reactor.ReactorContext", CoroutineAwaits.class.getClassLoader());

    /** For {@link java.util.ServiceLoader}. */
    public CoroutineAwaits() {}

    @Override
    public <T> Publisher<T> injectCoroutineContext(Publisher<T> publisher, CoroutineContext coroutine) {
        return REACTOR ? WithReactor.watched(publisher, coroutine) : publisher;
    }

    private static final class WithReactor {
        static <T> Publisher<T> watched(Publisher<T> publisher, CoroutineContext coroutine) {
            ReactorContext carried = coroutine.get(ReactorContext.Key);
            SubscriptionHold hold =
                    carried == null ? null : carried.getContext().getOrDefault(SubscriptionHold.class, null);
            if (hold != null && publisher instanceof Mono<T> one) {
                return one.contextWrite(hold::watchAll);
            }
            return hold != null && publisher instanceof Flux<T> many ? many.contextWrite(hold::watchAll) : publisher;
        }
    }
}
