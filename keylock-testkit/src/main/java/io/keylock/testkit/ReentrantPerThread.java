package io.keylock.testkit;

import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static io.keylock.testkit.Stage.THIRD_KEY;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockManager;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Propagation;

/** Promise 8: a key belongs to a thread, which may take it again unless that would lose an update. */
interface ReentrantPerThread {

    @ThroughEveryEntryPoint
    default void aHolderTakesItsKeyAgainAndKeepsItAfterwards(EntryPoint entry, Stage stage) {
        KeyLockManager locks = stage.locks();

        locks.run(KEY, () -> {
            entry.run(locks, AwkwardKeys.copyOf(KEY), () -> stage.assertBusy(KEY));
            assertTrue(locks.isHeldByCurrentThread(KEY));
            stage.assertBusy(KEY);
        });

        assertFalse(locks.isHeldByCurrentThread(KEY));
        stage.assertFree(KEY);
    }

    @OnBothSides
    default void aHolderDoesNotQueueBehindItsOwnWaiters(Side side, Stage stage) {
        KeyLock outer = stage.locks().acquire(KEY, FOR_EVER);
        Task<Boolean> waiter = stage.startWaiter(side, KEY);

        stage.locks().tryAcquire(KEY, Duration.ZERO).orElseThrow().close();

        waiter.assertRunning();
        outer.close();
        waiter.join();
    }

    @Test
    default void theLastHandleFreesTheKeyInWhateverOrderTheyClose(Stage stage) {
        List<KeyLock> handles = Stream.generate(() -> stage.locks().acquire(KEY, FOR_EVER))
                .limit(300)
                .toList();

        handles.subList(0, 299).forEach(KeyLock::close);
        stage.assertBusy(KEY);

        handles.get(299).close();
        stage.assertFree(KEY);
    }

    @Test
    default void closingAHandleTwiceGivesBackOneHold(Stage stage) {
        KeyLock outer = stage.locks().acquire(KEY, FOR_EVER);
        KeyLock inner = stage.locks().acquire(KEY, FOR_EVER);

        inner.close();
        inner.close();
        stage.assertBusy(KEY);

        outer.close();
        stage.hold(KEY);
        outer.close();
        stage.assertBusy(KEY);
    }

    @Test
    default void anotherThreadCannotCloseAHandle(Stage stage) {
        List<KeyLock> handles = List.of(
                stage.locks().acquire(KEY, FOR_EVER),
                stage.locks().acquireAll(List.of(OTHER_KEY, THIRD_KEY), FOR_EVER));

        for (KeyLock handle : handles) {
            stage.start("stranger", () -> assertThrows(IllegalStateException.class, handle::close))
                    .join();
        }

        List.of(KEY, OTHER_KEY, THIRD_KEY).forEach(stage::assertBusy);
        handles.forEach(KeyLock::close);
        List.of(KEY, OTHER_KEY, THIRD_KEY).forEach(stage::assertFree);
    }

    @Test
    default void aThreadStartedByTheHolderDoesNotInheritTheKey(Stage stage) {
        stage.locks().run(KEY, () -> {
            assertFalse(stage.start("child", () -> stage.locks().isHeldByCurrentThread(KEY))
                    .result());
            stage.assertBusy(KEY);
        });
    }

    @Test
    default void aTransactionTakesTheKeyItKeepsAgain(Stage stage) {
        Counter counter = stage.newCounter();

        stage.home().transactions().run(() -> {
            for (EntryPoint entry : EntryPoint.values()) {
                entry.run(stage.locks(), KEY, () -> counter.increment(stage.home()));
            }
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
        counter.assertIs(EntryPoint.values().length);
    }

    @ThroughEveryEntryPoint
    default void aNewTransactionIsRefusedAKeyKeptForTheSuspendedOne(EntryPoint entry, Stage stage) {
        Counter counter = stage.newCounter();
        Instance home = stage.home();

        home.transactions().run(() -> {
            stage.locks().run(KEY, () -> counter.increment(home));
            home.inTransaction(
                    Propagation.REQUIRES_NEW,
                    inner -> assertThrows(KeyLockDeadlockException.class, () -> entry.runRefused(stage.locks(), KEY)));
            stage.assertBusy(KEY);
            stage.locks().run(KEY, () -> counter.increment(home));
        });

        stage.assertFree(KEY);
        counter.assertIs(2);
    }

    /** The order of a method that has both a lock and {@code REQUIRES_NEW}: the lock comes first. */
    @Test
    default void aSectionOnAKeptKeyIsRefusedANewTransaction(Stage stage) {
        Counter counter = stage.newCounter();
        Instance home = stage.home();
        Runnable inNewTransaction = () -> home.inTransaction(Propagation.REQUIRES_NEW, inner -> fail("It began"));

        home.transactions().run(() -> {
            stage.locks().run(KEY, () -> counter.increment(home));
            assertThrows(KeyLockDeadlockException.class, () -> stage.locks().run(KEY, inNewTransaction));
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
        counter.assertIs(1);
    }

    @Test
    default void aNewTransactionInsideTheBodyMayTakeTheKeyAgain(Stage stage) {
        Counter counter = stage.newCounter();
        Instance home = stage.home();

        stage.locks()
                .run(
                        KEY,
                        () -> home.transactions().run(() -> {
                            home.inTransaction(
                                    Propagation.REQUIRES_NEW,
                                    inner -> stage.locks().run(KEY, () -> counter.increment(home)));
                            stage.assertBusy(KEY);
                        }));

        stage.assertFree(KEY);
        counter.assertIs(1);
    }
}
