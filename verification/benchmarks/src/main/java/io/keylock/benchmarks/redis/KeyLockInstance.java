package io.keylock.benchmarks.redis;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.redis.RedisLockBackend;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.transaction.PlatformTransactionManager;

/** KeyLock, wired by hand. */
final class KeyLockInstance implements Instance {
    private final RedissonClient redisson;
    private final KeyLockManager locks;

    KeyLockInstance(RedissonClient redisson, @Nullable Duration lease) {
        this.redisson = redisson;
        RedisLockBackend.Builder backend = RedisLockBackend.builder(redisson);
        locks = new DistributedKeyLockManager((lease == null ? backend : backend.lease(lease)).build());
    }

    @Override
    public void run(String key, Runnable body) {
        locks.run(key, body);
    }

    @Override
    public void read(String key, Runnable body) {
        run(LockSpec.of(key).shared(), body);
    }

    @Override
    public void runWithPermit(String key, Runnable body) {
        run(LockSpec.of(key).permits(Workload.PERMITS_OF_A_KEY), body);
    }

    @Override
    public CompletableFuture<?> runAsync(String key, Runnable body) {
        return locks.callAsync(LockSpec.of(key), lock -> CompletableFuture.runAsync(body, Runnable::run));
    }

    private void run(LockSpec spec, Runnable body) {
        KeyLock lock = locks.acquire(spec);
        try (lock) {
            body.run();
        }
    }

    @Override
    public Optional<Runnable> tryHold(String key) {
        return locks.tryAcquire(key, Duration.ZERO).map(lock -> lock::close);
    }

    @Override
    public Executor transactions(PlatformTransactionManager manager) {
        return new SpringTransactionSection(manager)::run;
    }

    @Override
    public void close() {
        locks.close();
        redisson.shutdown();
    }
}
