package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockUnavailableException;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Propagation;

/** Further tests for a {@link KeyLockContract} whose backend has {@link io.keylock.spi.Intervals}. Implement it to run them. */
public interface RunsOncePerPeriod {

    /** Only one of many callers runs. */
    @Test
    default void oneOfManyCallersRunsInAPeriod(Stage stage) {
        stage.locks().check(hourly());
        LockSpec hourly = hourly();
        AtomicInteger runs = new AtomicInteger();
        stage.race(6, (instance, number) -> {
            for (int i = 0; i < 5; i++) {
                runs.addAndGet(runs(instance.locks(), hourly) ? 1 : 0);
            }
        });
        assertEquals(1, runs.get());
        assertTrue(runs(stage.locks(), hourly()), "Another key has a period of its own");
    }

    /** A call that is not due cannot make a due one find the key busy. */
    @Test
    default void aCallThatIsNotDueDoesNotAskForTheKey(Stage stage) {
        Events events = stage.listen();
        LockSpec hourly = hourly();
        assertTrue(runs(stage.locks(), hourly));
        assertFalse(runs(stage.locks(Side.RIVAL_MANAGER), hourly));
        assertEquals(List.of(hourly.keys().get(0) + " acquired released"), events.lines());
    }

    /** Runs come again, and no sooner than they should. */
    @Test
    default void callersThatAskAllTheTimeGainNoRuns(Stage stage) {
        LockSpec often = hourly().oncePer(Duration.ofMillis(200));
        long start = System.nanoTime();
        for (int i = 0; i < 5; i++) {
            KeyLockManager locks = stage.locks(i % 2 == 0 ? Side.SAME_MANAGER : Side.RIVAL_MANAGER);
            Patience.until("the next run is due", () -> runs(locks, often));
        }
        // Four periods, less one tolerance and the clocks' rounding.
        assertTrue(Duration.ofNanos(System.nanoTime() - start).toMillis() >= 730);
    }

    /** Neither by another thread nor by its own. */
    @Test
    default void aRunThatOutlastsItsPeriodIsNotOverlapped(Stage stage) {
        LockSpec always = hourly().oncePer(Duration.ofMillis(1));
        KeyLock run = stage.locks().tryAcquire(always).orElseThrow();
        try (run) {
            for (int i = 0; i < 10; i++) {
                KeyLockManager locks = stage.locks(i % 2 == 0 ? Side.SAME_MANAGER : Side.RIVAL_MANAGER);
                assertFalse(stage.start("tick", () -> runs(locks, always)).result());
                assertFalse(runs(stage.locks(), always));
            }
        }
        Patience.until("the next run is due", () -> runs(stage.locks(), always));
    }

    /** Its mark is not part of the caller's transaction. */
    @Test
    default void aRunThatIsRolledBackStillCounts(Stage stage) {
        LockSpec hourly = hourly();
        stage.home().inTransaction(Propagation.REQUIRED, status -> {
            assertTrue(runs(stage.locks(), hourly));
            status.setRollbackOnly();
        });
        assertFalse(runs(stage.locks(Side.RIVAL_MANAGER), hourly));
        assertTrue(runs(stage.locks(), hourly.again()));
    }

    /** Whether its key was busy, or it was refused under the key. */
    @Test
    default void aCallThatDoesNotStartLeavesThePeriodUnused(Stage stage) {
        LockSpec hourly = hourly();
        Stage.Holder holder = stage.hold(hourly.keys().get(0));
        assertFalse(runs(stage.locks(Side.RIVAL_MANAGER), hourly));
        holder.release();
        LockSpec refused = hourly.oncePer(Duration.ofHours(1), () -> {
            throw new ArithmeticException();
        });
        assertThrows(ArithmeticException.class, () -> runs(stage.locks(), refused));
        assertTrue(stage.locks().run(hourly.keys().get(0), () -> runs(stage.locks(), hourly)));
    }

    /** The longer one is not waited out. */
    @Test
    default void aShortenedPeriodAppliesAtOnce(Stage stage) {
        LockSpec hourly = hourly();
        assertTrue(runs(stage.locks(), hourly.oncePer(Duration.ofDays(1))));
        assertTrue(runs(stage.locks(), hourly));
        assertFalse(runs(stage.locks(), hourly));
    }

    /** A mistake never passes for a skip. */
    @Test
    default void aCallThatCannotWorkIsRefused(Stage stage) {
        LockSpec hourly = hourly();
        assertThrows(IllegalArgumentException.class, () -> stage.locks().call(hourly, () -> true));
        assertTrue(runs(stage.locks(), hourly));
        stage.locks().close();
        assertThrows(KeyLockUnavailableException.class, () -> runs(stage.locks(), hourly));
    }

    /** A new key, since a time outlives its test. */
    private static LockSpec hourly() {
        return LockSpec.of("job:주문 '😀' {" + UUID.randomUUID()).oncePer(Duration.ofHours(1));
    }

    private static boolean runs(KeyLockManager locks, LockSpec spec) {
        Optional<KeyLock> lock = locks.tryAcquire(spec);
        lock.ifPresent(KeyLock::close);
        return lock.isPresent();
    }
}
