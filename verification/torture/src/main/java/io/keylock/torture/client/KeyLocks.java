package io.keylock.torture.client;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import io.keylock.KeyLockManager;
import io.keylock.spi.LockBackend;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

final class KeyLocks implements Locks {
    final KeyLockManager manager;
    private final boolean fenced;

    KeyLocks(LockBackend backend, boolean fenced) {
        this.manager = new DistributedKeyLockManager(backend);
        this.fenced = fenced;
    }

    static void requirePromised(Exception failure) {
        if (!(failure instanceof KeyLockException
                || failure instanceof DataAccessException
                || failure instanceof TransactionException)) {
            throw new AssertionError("Neither KeyLock nor Spring promises this exception", failure);
        }
    }

    @Override
    public void run(List<String> keys, Runnable work) {
        try (KeyLock ignored = manager.acquireAll(keys, WAIT)) {
            work.run();
        }
    }

    @Override
    public OptionalLong token(String key) {
        return fenced ? OptionalLong.of(manager.fencingToken(key).orElseThrow()) : OptionalLong.empty();
    }

    @Override
    public boolean close(Duration grace) {
        return manager.close(grace);
    }
}
