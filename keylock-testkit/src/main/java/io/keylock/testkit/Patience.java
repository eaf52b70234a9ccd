package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for what must happen. The limit only turns a hang into a failure: it is no claim about speed. */
final class Patience {
    static final Duration LIMIT = Duration.ofSeconds(30);

    private Patience() {}

    static void until(String what, BooleanSupplier condition) {
        eventually(() -> assertTrue(condition.getAsBoolean(), () -> "Gave up waiting until " + what));
    }

    /** For races that a sleep between rounds would make too rare. */
    static void spinUntil(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - start < LIMIT.toNanos(), () -> "Gave up waiting until " + what);
            Thread.onSpinWait();
        }
    }

    static void eventually(Runnable assertion) {
        long start = System.nanoTime();
        while (true) {
            try {
                assertion.run();
                return;
            } catch (AssertionError notYet) {
                if (System.nanoTime() - start > LIMIT.toNanos()) {
                    throw notYet;
                }
            }
            pause(Duration.ofMillis(1));
        }
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    static AssertionError interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new AssertionError("Interrupted while waiting for another thread", cause);
    }
}
