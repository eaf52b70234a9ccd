package io.keylock.benchmarks.redis;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The ways of locking that are compared. */
enum Subject {
    KEYLOCK,
    RLOCK,
    RLOCKREACTIVE,
    RFAIRLOCK,
    REDIS_LOCK_REGISTRY,
    RREADWRITELOCK,
    RPERMITEXPIRABLESEMAPHORE;

    /** Those that are compared as exclusive locks. */
    static final List<Subject> EXCLUSIVE = List.of(KEYLOCK, RLOCK, RFAIRLOCK, REDIS_LOCK_REGISTRY);

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A new instance. Without a lease, all its settings are the defaults. */
    Instance on(String address, @Nullable Duration lease) {
        return switch (this) {
            case KEYLOCK -> new KeyLockInstance(redisson(address, null), lease);
            case RLOCK -> PeerInstance.redisson(redisson(address, lease), RedissonClient::getLock);
            case RLOCKREACTIVE -> PeerInstance.reactive(redisson(address, lease));
            case RFAIRLOCK -> PeerInstance.redisson(redisson(address, lease), RedissonClient::getFairLock);
            case REDIS_LOCK_REGISTRY -> PeerInstance.registry(address, lease);
            case RREADWRITELOCK -> PeerInstance.readWriteLock(redisson(address, lease));
            case RPERMITEXPIRABLESEMAPHORE -> PeerInstance.semaphore(redisson(address, lease));
        };
    }

    static RedissonClient redisson(String address, @Nullable Duration watchdogLease) {
        Config config = new Config();
        config.useSingleServer().setAddress(address);
        if (watchdogLease != null) {
            config.setLockWatchdogTimeout(watchdogLease.toMillis());
        }
        return Redisson.create(config);
    }
}
