package io.keylock.spring.reactive;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.spring.weaving.MethodBody;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.ReactorContext;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Locks suspend functions and flows as publishers. Inside Spring's proxy a suspend function gives a Mono, and Kotlin carries
 * Reactor's context in a coroutine's, which is how a nested call finds the one around it.
 */
public final class LockedCoroutines {
    private LockedCoroutines() {}

    /** A Mono for a suspend function, and else a Flow. */
    public static Object around(
            boolean suspends,
            KeyLockManager locks,
            LockSpec spec,
            boolean skips,
            @Nullable Object skipped,
            MethodBody body) {
        Flux<Object> locked = Flux.defer(() -> {
            RunningCoroutines coroutines = new RunningCoroutines();
            return LockedPublishers.locked(
                    locks,
                    spec,
                    skips,
                    !suspends,
                    () -> run(body, suspends, EmptyCoroutineContext.INSTANCE)
                            .contextWrite(context -> context.put(RunningCoroutines.class, coroutines)),
                    coroutines::afterAll);
        });
        return suspends
                ? locked.singleOrEmpty().switchIfEmpty(Mono.justOrEmpty(skipped))
                : ReactiveFlowKt.asFlow(locked);
    }

    /** In place of proceeding, for the innermost advice: it watches the body's coroutine, and joins its transaction. */
    public static Object insideTransaction(boolean suspends, ProxyMethodInvocation rest) {
        Flux<Object> watched = Flux.deferContextual(context -> {
            CoroutineContext watch = watchIn(context);
            Object[] arguments = rest.getArguments().clone();
            if (suspends) {
                int last = arguments.length - 1;
                // Or Kotlin would copy the entries into the caller's Reactor context, which watches for no transaction.
                CoroutineContext own = watch.plus(new ReactorContext(Context.of(context)));
                arguments[last] = new Watched((Continuation<?>) arguments[last], own);
            }
            return run(() -> rest.invocableClone(arguments).proceed(), suspends, watch);
        });
        Flux<?> joined = (Flux<?>) requireNonNull(LockedPublishers.joiningTransaction(watched));
        return suspends ? joined.singleOrEmpty() : ReactiveFlowKt.asFlow(joined);
    }

    private static CoroutineContext watchIn(ContextView context) {
        RunningCoroutines coroutines = context.getOrDefault(RunningCoroutines.class, null);
        return coroutines == null ? EmptyCoroutineContext.INSTANCE : coroutines.watch();
    }

    private static Flux<Object> run(MethodBody body, boolean suspends, CoroutineContext ofFlow) {
        try {
            Object result = body.run();
            if (!suspends) {
                Flow<?> flow =
                        (Flow<?>) requireNonNull(result, "A @KeyLocked function returned null in place of a Flow");
                return Flux.from(ReactorFlowKt.asFlux(flow, ofFlow));
            }
            // Other advice may answer with a plain value.
            return result instanceof Publisher<?> later ? Flux.from(later) : Flux.from(Mono.justOrEmpty(result));
        } catch (Throwable failure) {
            return Flux.error(failure);
        }
    }

    /** Spring takes only the context from it, and starts the body's coroutine in that. */
    private record Watched(Continuation<?> caller, CoroutineContext watch) implements Continuation<Object> {
        @Override
        public CoroutineContext getContext() {
            return caller.getContext().plus(watch);
        }

        @Override
        public void resumeWith(Object result) {
            caller.resumeWith(result);
        }
    }
}
