package io.keylock.torture;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Every wait of the torture is bounded. */
final class Waits {
    /** Long enough for a JVM to start on a busy machine. */
    static final Duration PATIENCE = Duration.ofSeconds(45);

    private Waits() {}

    static boolean until(BooleanSupplier condition) throws InterruptedException {
        return until(PATIENCE, condition);
    }

    static boolean until(Duration patience, BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                return false;
            }
            Thread.sleep(10);
        }
        return true;
    }
}
