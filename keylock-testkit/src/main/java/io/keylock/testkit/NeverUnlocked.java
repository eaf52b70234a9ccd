package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Promise 4: a body starts only with its lock, and each reason for not getting it has its own exception. */
interface NeverUnlocked {

    @OnBothSides
    default void aTimeoutDoesNotStartTheBody(Side side, Stage stage) {
        stage.useWaitTimeout(BRIEFLY);
        stage.hold(KEY);
        KeyLockManager locks = stage.locks(side);

        assertThrows(KeyLockTimeoutException.class, () -> EntryPoint.RUN.runRefused(locks, KEY));

        assertFalse(locks.isHeldByCurrentThread(KEY));
        stage.assertBusy(KEY);
    }

    @OnBothSides
    default void tryAcquireIsEmptyWhileTheKeyIsBusy(Side side, Stage stage) {
        stage.hold(KEY);

        assertEquals(Optional.empty(), stage.locks(side).tryAcquire(KEY, BRIEFLY));
        assertFalse(stage.locks(side).isHeldByCurrentThread(KEY));
    }

    @OnBothSides
    default void anInterruptEndsTheWaitAndStaysSet(Side side, Stage stage) {
        stage.hold(KEY);

        for (EntryPoint entry : EntryPoint.values()) {
            Task<Boolean> waiter = stage.startWaiter(side, KEY, () -> {
                assertThrows(KeyLockInterruptedException.class, () -> entry.runRefused(stage.locks(side), KEY));
                return Thread.interrupted();
            });
            waiter.thread().interrupt();
            assertTrue(waiter.result(), entry + " cleared the interrupt flag");
        }

        stage.assertBusy(KEY);
    }

    @ThroughEveryEntryPoint
    default void anInterruptSetBeforehandRefusesEvenAFreeKeyAndStaysSet(EntryPoint entry, Stage stage) {
        Thread.currentThread().interrupt();

        assertThrows(KeyLockInterruptedException.class, () -> entry.runRefused(stage.locks(), KEY));

        assertTrue(Thread.interrupted(), "The interrupt flag was cleared");
        stage.assertFree(KEY);
    }

    @OnBothSides
    default void aSpuriousWakeUpGrantsNothing(Side side, Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        Task<Boolean> waiter = stage.startWaiter(side, KEY);

        for (int i = 0; i < 10; i++) {
            LockSupport.unpark(waiter.thread());
            waiter.allow(Duration.ofMillis(5));
        }

        waiter.assertRunning();
        holder.release();
        waiter.join();
    }

    @ThroughEveryEntryPoint
    default void refusesAnEmptyOrOverlongKey(EntryPoint entry, Stage stage) {
        for (String key : List.of("", "k".repeat(4097))) {
            assertThrows(IllegalArgumentException.class, () -> entry.runRefused(stage.locks(), key));
        }
    }

    @Test
    @SuppressWarnings("NullAway") // As a caller with no null checker would.
    default void refusesANullKey(Stage stage) {
        KeyLockManager locks = stage.locks();

        assertThrows(IllegalArgumentException.class, () -> EntryPoint.RUN.runRefused(locks, null));
        assertThrows(IllegalArgumentException.class, () -> locks.acquire(null, BRIEFLY));
        assertThrows(IllegalArgumentException.class, () -> locks.tryAcquire(null, BRIEFLY));
        assertThrows(IllegalArgumentException.class, () -> locks.acquireAll(Arrays.asList(KEY, null), BRIEFLY));
    }

    @Test
    default void ensureHeldPassesOnlyForTheHolder(Stage stage) {
        KeyLockManager locks = stage.locks();
        stage.hold(OTHER_KEY);

        locks.run(KEY, () -> locks.ensureHeld(KEY));

        assertThrows(IllegalStateException.class, () -> locks.ensureHeld(KEY));
        assertThrows(IllegalStateException.class, () -> locks.ensureHeld(OTHER_KEY));
    }

    @Test
    default void aThreadWithoutTheKeyHasNoFencingToken(Stage stage) {
        stage.hold(KEY);

        assertEquals(OptionalLong.empty(), stage.locks().fencingToken(KEY));
        assertEquals(OptionalLong.empty(), stage.locks().fencingToken(OTHER_KEY));
    }
}
