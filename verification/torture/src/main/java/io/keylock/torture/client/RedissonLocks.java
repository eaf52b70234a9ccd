package io.keylock.torture.client;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** The usual careful use of {@code RLock}: renewed by its watchdog, outside the transaction, given back after it. */
record RedissonLocks(RedissonClient redisson) implements Locks {

    @Override
    public void run(List<String> keys, boolean hasty, Runnable work) throws InterruptedException, TimeoutException {
        if (keys.isEmpty()) {
            work.run();
            return;
        }
        RLock lock = redisson.getLock(keys.get(0));
        if (!lock.tryLock(WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new TimeoutException();
        }
        try {
            run(keys.subList(1, keys.size()), hasty, work);
        } finally {
            try {
                lock.unlock();
            } catch (RuntimeException tooLate) {
                // The transaction has ended, and its outcome stands.
            }
        }
    }
}
