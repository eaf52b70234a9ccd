package io.keylock.testkit;

import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Promise 2: a lock given back while the thread's transaction is open is kept until that transaction has ended. */
interface HeldUntilTheTransactionEnds {

    @ThroughEveryEntryPoint
    default void keepsTheLockUntilTheCallersTransactionCommits(EntryPoint entry, Stage stage) {
        Counter counter = stage.newCounter();

        stage.home().transactions().run(() -> {
            entry.run(stage.locks(), KEY, () -> counter.increment(stage.home()));
            assertTrue(stage.locks().isHeldByCurrentThread(KEY));
            stage.assertBusy(KEY);
        });

        assertFalse(stage.locks().isHeldByCurrentThread(KEY));
        stage.assertFree(KEY);
        counter.assertIs(1);
    }

    @Test
    default void keepsTheLockUntilTheCallersTransactionRollsBack(Stage stage) {
        Counter counter = stage.newCounter();

        stage.home().inTransaction(Propagation.REQUIRED, transaction -> {
            stage.locks().run(KEY, () -> counter.increment(stage.home()));
            transaction.setRollbackOnly();
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
        counter.assertIs(0);
    }

    @Test
    default void keepsTheLockOfAFailedBodyWhileItsWritesMayStillCommit(Stage stage) {
        Counter counter = stage.newCounter();
        Runnable failing = () -> {
            counter.increment(stage.home());
            throw new ArithmeticException();
        };

        stage.home().transactions().run(() -> {
            assertThrows(ArithmeticException.class, () -> stage.locks().run(KEY, failing));
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
        counter.assertIs(1);
    }

    @Test
    default void stillHoldsTheLockAtTheLastMomentBeforeTheCommit(Stage stage) {
        AtomicBoolean granted = new AtomicBoolean(true);

        stage.home().transactions().run(() -> {
            stage.locks().run(KEY, () -> {});
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCompletion() {
                    granted.set(stage.canTake(Side.RIVAL_MANAGER, KEY, Duration.ZERO));
                }
            });
        });

        assertFalse(granted.get(), "The key was free before the commit");
    }

    @OnBothSides
    default void theNextHolderReadsWhatTheTransactionWrote(Side side, Stage stage) {
        Counter counter = stage.newCounter();

        Task<Integer> next = stage.home().transactions().run(() -> {
            stage.locks().run(KEY, () -> counter.increment(stage.home()));
            return stage.startWaiter(side, KEY, () -> stage.locks(side).run(KEY, () -> counter.read(stage.at(side))));
        });

        assertEquals(1, next.result());
    }

    @Test
    default void noUpdateIsLostWithTheLockInsideTheTransaction(Stage stage) {
        Counter counter = stage.newCounter();

        stage.race(6, (instance, thread) -> {
            for (int turn = 0; turn < 20; turn++) {
                instance.transactions().run(() -> instance.locks().run(KEY, () -> counter.increment(instance)));
            }
        });

        counter.assertIs(6 * 20);
    }

    @Test
    default void keepsALockTakenBeforeTheTransactionAndGivenBackInsideIt(Stage stage) {
        KeyLock lock = stage.locks().acquire(KEY, FOR_EVER);

        stage.home().transactions().run(() -> {
            lock.close();
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
    }

    @Test
    default void aCommitDoesNotEndALockThatWasNotGivenBack(Stage stage) {
        KeyLock lock = stage.home().transactions().run(() -> stage.locks().acquire(KEY, FOR_EVER));

        stage.assertBusy(KEY);
        lock.close();
        stage.assertFree(KEY);
    }

    @Test
    default void oneLockSpansSeveralTransactions(Stage stage) {
        Counter counter = stage.newCounter();
        Instance home = stage.home();

        stage.locks().run(KEY, () -> {
            home.transactions().run(() -> counter.increment(home));
            stage.assertBusy(KEY);
            home.inTransaction(Propagation.REQUIRED, transaction -> {
                counter.increment(home);
                transaction.setRollbackOnly();
            });
            stage.assertBusy(KEY);
            home.transactions().run(() -> counter.increment(home));
        });

        counter.assertIs(2);
    }

    @Test
    default void aJoinedTransactionLeavesTheLockToTheOuterOne(Stage stage) {
        stage.home().transactions().run(() -> {
            stage.home().transactions().run(() -> stage.locks().run(KEY, () -> {}));
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
    }

    @Test
    default void eachReleaseWaitsForTheTransactionCurrentAtThatMoment(Stage stage) {
        stage.home().transactions().run(() -> {
            stage.locks().run(KEY, () -> {});
            stage.home().inTransaction(Propagation.REQUIRES_NEW, inner -> {
                stage.locks().run(OTHER_KEY, () -> {});
                stage.assertBusy(OTHER_KEY);
            });
            stage.assertFree(OTHER_KEY);
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
    }

    @Test
    default void aScopeWithNoTransactionKeepsNothing(Stage stage) {
        Counter counter = stage.newCounter();

        stage.home().inTransaction(Propagation.SUPPORTS, none -> {
            stage.locks().run(KEY, () -> counter.increment(stage.home()));
            stage.assertFree(KEY);
        });
    }

    @Test
    default void aTransactionThatHoldsNoResourceKeepsNothing(Stage stage) {
        new TransactionTemplate(new ResourcelessTransactionManager()).executeWithoutResult(transaction -> {
            assertTrue(TransactionSynchronizationManager.isActualTransactionActive());
            stage.locks().run(KEY, () -> {});
            stage.assertFree(KEY);
        });
    }
}
