package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A latch that a body can wait at: no checked exception, and a failure instead of a hang. */
final class Gate {
    private final CountDownLatch latch;

    Gate() {
        this(1);
    }

    /** Opens once this many threads have called {@link #open} or {@link #meet}. */
    Gate(int parties) {
        latch = new CountDownLatch(parties);
    }

    void open() {
        latch.countDown();
    }

    boolean isOpen() {
        return latch.getCount() == 0;
    }

    void meet() {
        open();
        pass();
    }

    void pass() {
        passWithin(Patience.LIMIT);
    }

    void passWithin(Duration limit) {
        try {
            assertTrue(latch.await(limit.toNanos(), TimeUnit.NANOSECONDS), "Another thread never got this far");
        } catch (InterruptedException e) {
            throw Patience.interrupted(e);
        }
    }
}
