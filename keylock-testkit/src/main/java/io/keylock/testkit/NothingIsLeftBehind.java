package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static io.keylock.testkit.Stage.THIRD_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Promise 6: nothing outlives its use, whatever failed. {@link Stage#clear} checks it after every other test too. */
interface NothingIsLeftBehind {

    @Test
    default void keysThatWereUsedOnceLeaveNothing(Stage stage) {
        stage.race(4, (instance, thread) -> {
            for (int i = 0; i < 200; i++) {
                EntryPoint.inTurn(i).run(instance.locks(), "order:" + thread + "-" + i, () -> {});
            }
        });

        for (Side side : Side.values()) {
            assertEquals(List.of(), stage.locks(side).heldKeys());
        }
    }

    @ThroughEveryEntryPoint
    default void aBodyThatEndsInterruptedStillGivesItsKeyBack(EntryPoint entry, Stage stage) {
        entry.run(stage.locks(), KEY, () -> Thread.currentThread().interrupt());

        assertTrue(Thread.interrupted(), "The release cleared the interrupt flag");
        stage.assertFree(KEY);
    }

    @OnBothSides
    default void aWaiterThatGaveUpIsNotGrantedTheKeyLater(Side side, Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        assertThrows(KeyLockTimeoutException.class, () -> stage.locks(side).acquire(KEY, BRIEFLY));

        holder.release();

        stage.assertFree(KEY);
        assertFalse(stage.locks(side).isHeldByCurrentThread(KEY));
    }

    @Test
    default void timeoutsAndInterruptsThatRaceWithGrantsLeaveNothing(Stage stage) {
        AtomicInteger inside = new AtomicInteger();
        AtomicReferenceArray<Thread> racers = new AtomicReferenceArray<>(6);
        Gate allKnown = new Gate(racers.length());

        stage.race(racers.length(), (instance, thread) -> {
            racers.set(thread, Thread.currentThread());
            allKnown.open();
            // Not a blocking wait, which the first interrupt would end.
            while (!allKnown.isOpen()) {
                LockSupport.parkNanos(50_000);
            }
            for (int turn = 0; turn < 60; turn++) {
                if (turn % 5 == 0) {
                    racers.get((thread + turn + 1) % racers.length()).interrupt();
                }
                try {
                    instance.locks()
                            .tryAcquire(KEY, Duration.ofNanos(turn * 30_000L))
                            .ifPresent(lock -> {
                                try (lock) {
                                    assertEquals(1, inside.incrementAndGet(), "Holders at once");
                                    LockSupport.parkNanos(300_000);
                                    inside.decrementAndGet();
                                }
                            });
                } catch (KeyLockInterruptedException expected) {
                    assertTrue(Thread.interrupted(), "The interrupt flag was cleared");
                }
            }
        });

        stage.assertFree(KEY);
    }

    @Test
    default void aCommitThatFailsGivesTheKeptKeyBack(Stage stage) {
        Runnable body = () -> {
            stage.locks().run(KEY, () -> {});
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    throw new ArithmeticException();
                }
            });
        };

        assertThrows(
                ArithmeticException.class, () -> stage.home().transactions().run(body));

        stage.assertFree(KEY);
    }

    @Test
    default void aKeyTakenWhileATransactionCompletesIsGivenBack(Stage stage) {
        List<String> ran = new ArrayList<>();
        KeyLockManager locks = stage.locks();

        stage.home()
                .transactions()
                .run(() -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        locks.run(KEY, () -> ran.add(KEY));
                    }

                    @Override
                    public void afterCommit() {
                        locks.run(OTHER_KEY, () -> ran.add(OTHER_KEY));
                    }

                    @Override
                    public void afterCompletion(int status) {
                        locks.run(THIRD_KEY, () -> ran.add(THIRD_KEY));
                    }
                }));

        assertEquals(List.of(KEY, OTHER_KEY, THIRD_KEY), ran);
        ran.forEach(stage::assertFree);
    }
}
