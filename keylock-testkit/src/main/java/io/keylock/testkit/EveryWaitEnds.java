package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLock;
import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Promise 5: every wait ends, with the key or by its deadline, and no waiter starves. */
interface EveryWaitEnds {

    @OnBothSides
    default void aWaitEndsAtItsDeadlineAndNotBefore(Side side, Stage stage) {
        stage.hold(KEY);

        Task<Long> waiter = stage.start("waiter", () -> {
            long start = System.nanoTime();
            assertThrows(KeyLockTimeoutException.class, () -> stage.locks(side).acquire(KEY, BRIEFLY));
            return System.nanoTime() - start;
        });

        // A server may count in whole milliseconds, on a clock of its own.
        long waited = waiter.result();
        assertTrue(waited >= BRIEFLY.minusMillis(5).toNanos(), () -> "Gave up after " + Duration.ofNanos(waited));
    }

    @OnBothSides
    default void aWaitOfZeroOrNextToNothingAsksOnce(Side side, Stage stage) {
        stage.hold(KEY);

        // To some servers a timeout that rounds to zero means no timeout.
        for (Duration wait : List.of(Duration.ZERO, Duration.ofNanos(1), Duration.ofNanos(999_999))) {
            assertFalse(stage.canTake(side, KEY, wait), () -> "Took a busy key within " + wait);
            assertTrue(stage.canTake(side, OTHER_KEY, wait), () -> "Missed a free key within " + wait);
        }
    }

    @OnBothSides
    default void theLongestWaitDoesNotOverflow(Side side, Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        Task<Boolean> waiter = stage.startWaiter(side, KEY, () -> {
            stage.locks(side).acquire(KEY, ChronoUnit.FOREVER.getDuration()).close();
            return true;
        });

        holder.release();

        waiter.join();
    }

    @Test
    default void refusesANegativeWait(Stage stage) {
        Duration negative = Duration.ofMillis(-1);

        assertThrows(IllegalArgumentException.class, () -> stage.locks().acquire(KEY, negative));
        assertThrows(IllegalArgumentException.class, () -> stage.locks().tryAcquire(KEY, negative));
        assertThrows(IllegalArgumentException.class, () -> stage.locks().acquireAll(List.of(KEY), negative));
    }

    @Test
    default void oneReleaseServesEveryWaiterInTheEnd(Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        List<Task<Boolean>> waiters = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            waiters.add(stage.startWaiter(Side.SAME_MANAGER, KEY));
            waiters.add(stage.startWaiter(Side.RIVAL_MANAGER, KEY));
        }

        holder.release();

        waiters.forEach(Task::join);
    }

    @OnBothSides
    default void aReleaseThatRacesWithAnArrivalStillWakesIt(Side side, Stage stage) {
        // Two threads in lockstep: nobody else comes by, so a lost wake-up is not made good by a later release.
        AtomicInteger begun = new AtomicInteger();
        AtomicInteger served = new AtomicInteger();
        AtomicBoolean over = new AtomicBoolean();
        Task<Boolean> arriver = stage.start("arriver", () -> {
            while (!over.get()) {
                if (begun.get() > served.get()) {
                    stage.locks(side).run(KEY, () -> {});
                    served.incrementAndGet();
                }
                Thread.onSpinWait();
            }
        });

        long start = System.nanoTime();
        try {
            do {
                KeyLock lock = stage.locks().acquire(KEY, FOR_EVER);
                int round = begun.incrementAndGet();
                // Each round releases at another point of the other thread's way into the queue.
                for (int spin = round % (2 << (round % 10)); spin > 0; spin--) {
                    Thread.onSpinWait();
                }
                lock.close();
                Patience.spinUntil("the arriver is woken", () -> served.get() == round || arriver.isDone());
            } while (System.nanoTime() - start < Duration.ofMillis(500).toNanos());
        } finally {
            over.set(true);
        }
        arriver.join();
    }

    @OnBothSides
    default void aWaiterThatLeavesDoesNotStrandThoseBehindIt(Side side, Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        Task<KeyLockInterruptedException> first = stage.startWaiter(
                side,
                KEY,
                () -> assertThrows(
                        KeyLockInterruptedException.class, () -> EntryPoint.RUN.runRefused(stage.locks(side), KEY)));
        Task<Boolean> second = stage.startWaiter(side, KEY);

        first.thread().interrupt();
        first.join();
        assertFalse(stage.canTake(side, KEY, BRIEFLY));
        Task<Boolean> third = stage.startWaiter(side, KEY);
        holder.release();

        second.join();
        third.join();
    }

    @Test
    default void aWaiterInterruptedAsItsTurnComesPassesTheTurnOn(Stage stage) {
        for (int round = 0; round < 30; round++) {
            KeyLock lock = stage.locks().acquire(KEY, FOR_EVER);
            Task<Boolean> first = stage.startWaiter(Side.SAME_MANAGER, KEY, () -> {
                try {
                    return stage.locks().run(KEY, () -> true);
                } catch (KeyLockInterruptedException eitherOutcomeIsRight) {
                    return false;
                }
            });
            Task<Boolean> second = stage.startWaiter(Side.SAME_MANAGER, KEY);

            if (round % 2 == 0) {
                first.thread().interrupt();
                lock.close();
            } else {
                lock.close();
                first.thread().interrupt();
            }

            first.join();
            second.join();
        }
    }

    @Test
    default void aHolderOvertakesAWaiterOnlyABoundedNumberOfTimes(Stage stage) {
        for (int round = 0; round < 10; round++) {
            AtomicBoolean served = new AtomicBoolean();
            KeyLock lock = stage.locks().acquire(KEY, FOR_EVER);
            Task<Boolean> waiter = stage.startWaiter(
                    Side.SAME_MANAGER, KEY, () -> stage.locks().run(KEY, () -> served.getAndSet(true)));

            int overtaken = 0;
            for (; !served.get() && overtaken < 100; overtaken++) {
                // Time for the waiter to fall asleep again, so that each release finds it at its slowest.
                waiter.allow(Duration.ofMillis(5));
                lock.close();
                lock = stage.locks().acquire(KEY, FOR_EVER);
            }
            lock.close();

            waiter.join();
            assertTrue(overtaken < 100, "The waiter got its turn only when the holder stopped");
        }
    }

    @OnBothSides
    default void threadsThatRetakeAKeyAtOnceDoNotStarveAnother(Side side, Stage stage) {
        AtomicBoolean served = new AtomicBoolean();
        Gate allBusy = new Gate(3);
        List<Task<Boolean>> greedy = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            greedy.add(stage.start("greedy", () -> {
                stage.locks().run(KEY, allBusy::open);
                while (!served.get()) {
                    stage.locks().run(KEY, () -> LockSupport.parkNanos(200_000));
                }
            }));
        }

        try {
            allBusy.pass();
            for (int turn = 0; turn < 10; turn++) {
                assertTrue(stage.canTake(side, KEY, Patience.LIMIT.dividedBy(2)), "Starved");
            }
        } finally {
            served.set(true);
        }
        greedy.forEach(Task::join);
    }
}
