package io.keylock.torture.client;

import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import jakarta.persistence.PersistenceException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

final class KeyLocks implements Locks {
    final KeyLockManager manager;
    private final boolean fenced;

    KeyLocks(KeyLockManager manager, boolean fenced) {
        this.manager = manager;
        this.fenced = fenced;
    }

    static void requirePromised(Exception failure) {
        if (!(failure instanceof KeyLockException
                || failure instanceof DataAccessException
                || failure instanceof PersistenceException
                || failure instanceof TransactionException)) {
            throw new AssertionError("Neither KeyLock, Spring nor JPA promises this exception", failure);
        }
    }

    @Override
    public void run(List<String> keys, boolean hasty, Runnable work) {
        LockSpec spec = LockSpec.ofAll(keys);
        try (KeyLock ignored =
                manager.acquire(hasty ? spec.waitAtMost(Duration.ofMillis(Transfer.HASTY_MILLIS)) : spec)) {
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
