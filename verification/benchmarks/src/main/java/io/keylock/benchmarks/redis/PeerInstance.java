package io.keylock.benchmarks.redis;

import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RLockReactive;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.api.RedissonReactiveClient;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** A {@link Lock} for each key, and plain Spring transactions. */
class PeerInstance implements Instance {
    private final Function<String, Lock> locks;
    private final Runnable shutdown;

    private PeerInstance(Function<String, Lock> locks, Runnable shutdown) {
        this.locks = locks;
        this.shutdown = shutdown;
    }

    /** One of Redisson's locks, which the client's watchdog renews. */
    static Instance redisson(RedissonClient client, BiFunction<RedissonClient, String, Lock> kind) {
        return new PeerInstance(key -> kind.apply(client, key), client::shutdown);
    }

    /** Redisson's reactive lock, with an owner's id for each call, since a thread's would let two calls in. */
    static Instance reactive(RedissonClient client) {
        RedissonReactiveClient reactive = client.reactive();
        AtomicLong owners = new AtomicLong();
        return new PeerInstance(client::getLock, client::shutdown) {
            @Override
            public CompletableFuture<?> runAsync(String key, Runnable body) {
                RLockReactive lock = reactive.getLock(key);
                long owner = owners.incrementAndGet();
                return Mono.usingWhen(
                                lock.tryLock(WAIT.toMillis(), -1, TimeUnit.MILLISECONDS, owner)
                                        .filter(taken -> taken)
                                        .switchIfEmpty(Mono.error(() -> new TimeoutException(key + " stayed busy"))),
                                taken -> Mono.fromRunnable(body),
                                taken -> lock.unlock(owner))
                        .toFuture();
            }
        };
    }

    /** Redisson's read-write lock. Its write lock is the exclusive one. */
    static Instance readWriteLock(RedissonClient client) {
        return new PeerInstance(key -> client.getReadWriteLock(key).writeLock(), client::shutdown) {
            @Override
            public void read(String key, Runnable body) throws InterruptedException, TimeoutException {
                runUnder(client.getReadWriteLock(key).readLock(), key, body);
            }
        };
    }

    /** Redisson's semaphore whose permits outlive no crash, with KeyLock's default lease. */
    static Instance semaphore(RedissonClient client) {
        Map<String, RPermitExpirableSemaphore> semaphores = new ConcurrentHashMap<>();
        return new PeerInstance(client::getLock, client::shutdown) {
            @Override
            public void runWithPermit(String key, Runnable body) throws InterruptedException, TimeoutException {
                RPermitExpirableSemaphore semaphore = semaphores.computeIfAbsent(key, name -> {
                    RPermitExpirableSemaphore made = client.getPermitExpirableSemaphore(name);
                    made.trySetPermits(Workload.PERMITS_OF_A_KEY);
                    return made;
                });
                String permit = semaphore.tryAcquire(WAIT.toSeconds(), 30, TimeUnit.SECONDS);
                if (permit == null) {
                    throw new TimeoutException(key + " stayed busy");
                }
                try {
                    body.run();
                } finally {
                    semaphore.release(permit);
                }
            }
        };
    }

    /** Spring Integration's registry on Lettuce. By default it renews nothing; given a lease, it is set up to. */
    static Instance registry(String address, @Nullable Duration lease) {
        URI server = URI.create(address);
        LettuceConnectionFactory lettuce = new LettuceConnectionFactory(server.getHost(), server.getPort());
        lettuce.afterPropertiesSet();
        ThreadPoolTaskScheduler renewals = new ThreadPoolTaskScheduler();
        RedisLockRegistry registry;
        if (lease == null) {
            registry = new RedisLockRegistry(lettuce, "registry");
        } else {
            registry = new RedisLockRegistry(lettuce, "registry", lease.toMillis());
            renewals.initialize();
            registry.setRenewalTaskScheduler(renewals);
        }
        return new PeerInstance(registry::obtain, () -> {
            renewals.shutdown();
            registry.destroy();
            lettuce.destroy();
        });
    }

    @Override
    public void run(String key, Runnable body) throws InterruptedException, TimeoutException {
        runUnder(locks.apply(key), key, body);
    }

    private static void runUnder(Lock lock, String key, Runnable body) throws InterruptedException, TimeoutException {
        if (!lock.tryLock(WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new TimeoutException(key + " stayed busy");
        }
        try {
            body.run();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Optional<Runnable> tryHold(String key) {
        Lock lock = locks.apply(key);
        return lock.tryLock() ? Optional.of(lock::unlock) : Optional.empty();
    }

    @Override
    public Executor transactions(PlatformTransactionManager manager) {
        TransactionTemplate template = new TransactionTemplate(manager);
        return work -> template.executeWithoutResult(status -> work.run());
    }

    @Override
    public void close() {
        shutdown.run();
    }
}
