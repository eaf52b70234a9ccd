package io.keylock.benchmarks.memory;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** The read-write lock per key that one writes by hand, with the advantages of {@link CountedLocks}. */
final class CountedReadWriteLocks {
    private final ConcurrentHashMap<String, CountedLock> locks = new ConcurrentHashMap<>(2048);

    <T> T run(String key, boolean reads, Supplier<T> body) {
        CountedLock both = locks.compute(key, (k, present) -> {
            CountedLock used = present == null ? new CountedLock() : present;
            used.users++;
            return used;
        });
        Lock lock = reads ? both.readLock() : both.writeLock();
        lock.lock();
        try {
            return body.get();
        } finally {
            lock.unlock();
            locks.computeIfPresent(key, (k, used) -> --used.users == 0 ? null : used);
        }
    }

    private static final class CountedLock extends ReentrantReadWriteLock {
        private static final long serialVersionUID = 1L;

        /** Holders and waiters. Guarded by the map's lock on the key's bin. */
        int users;
    }
}
