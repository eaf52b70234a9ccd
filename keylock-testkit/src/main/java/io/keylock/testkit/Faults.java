package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockLostException;
import org.junit.jupiter.api.function.Executable;

/** What one test does to a distributed backend. */
final class Faults {
    private final DistributedKeyLockContract backend;
    private boolean lost;

    Faults(DistributedKeyLockContract backend) {
        this.backend = backend;
    }

    DistributedKeyLockContract backend() {
        return backend;
    }

    void lose(String key) {
        backend.loseLock(key);
        lost = true;
    }

    void whileCutOff(Runnable work) {
        backend.cutOffBackend();
        try {
            work.run();
        } finally {
            backend.restoreBackend();
        }
    }

    /** The call must get as far as losing its lock, and then fail. */
    void assertTransactionFails(Executable call) {
        RuntimeException failure = assertThrows(RuntimeException.class, call);
        assertTrue(lost, () -> "The call failed before its lock was lost: " + failure);
        if (!backend.locksOnTheTransactionsConnection()) {
            assertInstanceOf(KeyLockLostException.class, failure);
        }
    }
}
