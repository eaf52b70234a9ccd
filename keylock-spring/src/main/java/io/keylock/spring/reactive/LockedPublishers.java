package io.keylock.spring.reactive;

import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.spring.weaving.MethodBody;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Locks a publisher for each subscription. The work is asked for only under the keys. The terminal signal, and a Mono's value,
 * come after the release, unless the caller's transaction keeps the keys. A call that skips a busy key is empty.
 */
public final class LockedPublishers {
    private LockedPublishers() {}

    /** Work may outlive a cancel signal. The executor runs its task once the work has stopped. */
    static <T> Flux<T> locked(
            KeyLockManager locks,
            LockSpec spec,
            boolean skips,
            boolean streams,
            Supplier<? extends Flux<T>> work,
            Executor onceStopped) {
        return Flux.deferContextual(context -> {
            SubscriptionHold hold = new SubscriptionHold(spec, context);
            Flux<T> locked = hold.take(locks, skips)
                    .flatMapMany(lock -> work.get().contextWrite(hold::addTo))
                    .onErrorResume(failure -> hold.<T>end()
                            .onErrorResume(later -> {
                                failure.addSuppressed(later);
                                return Mono.empty();
                            })
                            .then(Mono.error(failure)))
                    .concatWith(hold.end())
                    // It runs once the cancel signal has reached the work.
                    .doFinally(signal -> onceStopped.execute(hold::abandon));
            return streams && hold.mayBeAwaited() ? RunningAhead.whileAwaited(hold.turn, locked) : locked;
        });
    }

    /** For a method that is declared to return a Mono or a Flux. The caller need not name either. */
    public static Object around(
            Class<?> declared, KeyLockManager locks, LockSpec spec, boolean skips, MethodBody body) {
        Supplier<Flux<Object>> work = () -> {
            try {
                Object result =
                        Objects.requireNonNull(body.run(), "A @KeyLocked method returned null in place of a publisher");
                return result instanceof Mono<?> one ? Flux.from(one) : Flux.from((Flux<?>) result);
            } catch (Throwable failure) {
                return Flux.error(failure);
            }
        };
        Flux<Object> locked = locked(locks, spec, skips, declared != Mono.class, work, Runnable::run);
        return declared == Mono.class ? locked.singleOrEmpty() : locked;
    }

    /**
     * Ties the keys to the transaction in which the result is subscribed to. It is for advice inside the method's own
     * transaction. Anything but a Mono or a Flux is returned as it is.
     */
    public static @Nullable Object joiningTransaction(@Nullable Object result) {
        if (result instanceof Mono<?> one) {
            return Mono.deferContextual(context -> SubscriptionHold.joinTransactionOf(context) ? one : Mono.never());
        }
        if (result instanceof Flux<?> many) {
            return Flux.deferContextual(context -> SubscriptionHold.joinTransactionOf(context) ? many : Flux.never());
        }
        return result;
    }
}
