package io.keylock.testkit;

import static io.keylock.testkit.Stage.FOR_EVER;
import static org.junit.jupiter.api.Assertions.fail;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import java.util.List;

/** The ways to take a key, so that one scenario can run through them all. */
enum EntryPoint {
    RUN,
    ACQUIRE,
    TRY_ACQUIRE,
    ACQUIRE_ALL,
    TRY_ACQUIRE_ALL;

    static EntryPoint inTurn(int turn) {
        return values()[turn % values().length];
    }

    void run(KeyLockManager locks, String key, Runnable body) {
        switch (this) {
            case RUN -> locks.run(key, body);
            case ACQUIRE -> under(locks.acquire(key, FOR_EVER), body);
            case TRY_ACQUIRE -> under(locks.tryAcquire(key, FOR_EVER).orElseThrow(), body);
            case ACQUIRE_ALL -> under(locks.acquireAll(List.of(key), FOR_EVER), body);
            case TRY_ACQUIRE_ALL ->
                under(locks.tryAcquireAll(List.of(key), FOR_EVER).orElseThrow(), body);
        }
    }

    /** Asks for a key that must not be granted. */
    void runRefused(KeyLockManager locks, String key) {
        run(locks, key, () -> fail("The body started"));
    }

    private static void under(KeyLock lock, Runnable body) {
        try (lock) {
            body.run();
        }
    }
}
