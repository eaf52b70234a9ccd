package io.keylock.spring.boot.health;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.spring.boot.jdbc.PoolBypass;
import io.keylock.spring.boot.settings.MicrometerListeners;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes a key and gives it back, as any call would. A busy key is an answer too, so all instances use the same. */
final class Probe {
    private static final long POOL_PATIENCE_MILLIS = 250;

    private final Errand lock;
    private final @Nullable Errand bypass;

    Probe(KeyLockManager manager, @Nullable PoolBypass bypass) {
        this.lock = new Errand(() -> {
            manager.tryAcquire(MicrometerListeners.HEALTH_KEY, Duration.ZERO).ifPresent(KeyLock::close);
            return true;
        });
        this.bypass = bypass == null
                ? null
                : new Errand(() -> {
                    bypass.connect();
                    return true;
                });
    }

    /** Completes once the backend has answered, or has failed. It may never do so. */
    CompletableFuture<Boolean> start() {
        CompletableFuture<Boolean> locked = lock.send();
        Errand direct = bypass;
        if (direct == null) {
            return locked;
        }
        // A busy pool and a silent server look the same from here. A connection outside the pool tells them apart.
        return locked.copy()
                .completeOnTimeout(false, POOL_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .exceptionallyCompose(failure -> PoolBypass.isPoolTimeout(failure)
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure))
                .thenCompose(answered -> answered ? locked : direct.send());
    }
}
