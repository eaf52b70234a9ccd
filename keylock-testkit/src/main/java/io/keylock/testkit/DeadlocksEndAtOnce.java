package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static io.keylock.testkit.Stage.THIRD_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Promise 9: a cycle among one manager's threads ends at once, and {@code acquireAll} never makes one. */
interface DeadlocksEndAtOnce {

    @ParameterizedTest(name = "{0} threads")
    @ValueSource(ints = {2, 3, 5})
    default void aCycleEndsWithoutWaitingForADeadline(int threads, Stage stage) {
        KeyLockManager locks = stage.locks();
        Gate allHoldOne = new Gate(threads);

        List<Task<Boolean>> members = IntStream.range(0, threads)
                .mapToObj(i -> stage.start(
                        "member",
                        () -> locks.run("order:" + i, () -> {
                            allHoldOne.meet();
                            return deadlocks(locks, "order:" + ((i + 1) % threads));
                        })))
                .toList();

        assertNotEquals(0, members.stream().filter(Task::result).count(), "Threads told of the deadlock");
    }

    @ThroughEveryEntryPoint
    default void aThreadRefusedInACycleKeepsWhatItHad(EntryPoint entry, Stage stage) {
        KeyLockManager locks = stage.locks();

        Task<Boolean> other = locks.run(KEY, () -> {
            Task<Boolean> waiter =
                    stage.startWaiter(Side.SAME_MANAGER, KEY, () -> locks.run(OTHER_KEY, () -> deadlocks(locks, KEY)));
            // The waiter may not have looked for a cycle yet, and then either thread may be the one to see it.
            boolean refused = deadlocks(entry, locks, OTHER_KEY);
            assertTrue(refused || waiter.result(), "Neither thread was told of the deadlock");
            stage.assertBusy(KEY);
            return waiter;
        });

        other.join();
    }

    @Test
    default void aCycleOfKeysKeptForTransactionsEndsToo(Stage stage) {
        List<String> keys = List.of(KEY, OTHER_KEY);
        Gate bothKeepOne = new Gate(2);

        List<Task<Boolean>> members = IntStream.range(0, 2)
                .mapToObj(i -> stage.start(
                        "member",
                        () -> stage.home().transactions().run(() -> {
                            stage.locks().run(keys.get(i), () -> {});
                            bothKeepOne.meet();
                            return deadlocks(stage.locks(), keys.get(1 - i));
                        })))
                .toList();

        assertNotEquals(0, members.stream().filter(Task::result).count(), "Threads told of the deadlock");
    }

    @Test
    default void aCycleAcrossManagersEndsByTheDeadlineAtTheLatest(Stage stage) {
        List<String> keys = List.of(KEY, OTHER_KEY);
        Gate bothHoldOne = new Gate(2);
        AtomicInteger refused = new AtomicInteger();

        stage.race(
                2,
                (instance, thread) -> instance.locks().run(keys.get(thread), () -> {
                    bothHoldOne.meet();
                    try {
                        instance.locks().acquire(keys.get(1 - thread), BRIEFLY).close();
                    } catch (KeyLockDeadlockException | KeyLockTimeoutException e) {
                        refused.incrementAndGet();
                    }
                }));

        assertNotEquals(0, refused.get(), "Threads refused");
    }

    @Test
    default void aChainOfWaitersIsNotACycle(Stage stage) {
        KeyLockManager locks = stage.locks();
        Stage.Holder head = stage.hold(KEY);
        Task<Boolean> middle =
                stage.startWaiter(Side.SAME_MANAGER, KEY, () -> locks.run(OTHER_KEY, () -> deadlocks(locks, KEY)));
        Task<Boolean> tail = stage.startWaiter(
                Side.SAME_MANAGER, OTHER_KEY, () -> locks.run(THIRD_KEY, () -> deadlocks(locks, OTHER_KEY)));

        head.release();

        assertFalse(middle.result());
        assertFalse(tail.result());
    }

    @Test
    default void acquireAllInOpposingOrdersNeverDeadlocks(Stage stage) {
        List<List<String>> orders = List.of(
                List.of(KEY, OTHER_KEY, THIRD_KEY),
                List.of(THIRD_KEY, OTHER_KEY, KEY),
                List.of(OTHER_KEY, KEY),
                List.of(THIRD_KEY, OTHER_KEY),
                List.of(THIRD_KEY, KEY));
        Set<String> inside = ConcurrentHashMap.newKeySet();

        stage.race(6, (instance, thread) -> {
            for (int turn = 0; turn < 40; turn++) {
                List<String> keys = orders.get((thread + turn) % orders.size());
                KeyLock lock = instance.locks().acquireAll(keys, FOR_EVER);
                try (lock) {
                    keys.forEach(key -> assertTrue(inside.add(key), "Two holders of one key"));
                    LockSupport.parkNanos(50_000);
                    keys.forEach(inside::remove);
                }
            }
        });
    }

    @OnBothSides
    default void acquireAllTakesNoKeyIfOneStaysBusy(Side side, Stage stage) {
        KeyLockManager locks = stage.locks(side);
        List<String> keys = List.of(THIRD_KEY, OTHER_KEY, KEY);
        stage.hold(OTHER_KEY);

        assertThrows(KeyLockTimeoutException.class, () -> locks.acquireAll(keys, BRIEFLY));
        assertEquals(Optional.empty(), locks.tryAcquireAll(keys, Duration.ZERO));

        stage.assertFree(KEY);
        stage.assertFree(THIRD_KEY);
    }

    @Test
    default void aFailedAcquireAllKeepsNothingForTheOpenTransaction(Stage stage) {
        stage.hold(OTHER_KEY);

        stage.home().transactions().run(() -> {
            assertEquals(Optional.empty(), stage.locks().tryAcquireAll(List.of(KEY, OTHER_KEY), Duration.ZERO));
            assertFalse(stage.locks().isHeldByCurrentThread(KEY));
            stage.assertFree(KEY);
        });
    }

    @Test
    default void aFailedAcquireAllLeavesTheCallersEarlierHold(Stage stage) {
        stage.hold(OTHER_KEY);

        stage.locks().run(KEY, () -> {
            assertEquals(Optional.empty(), stage.locks().tryAcquireAll(List.of(KEY, OTHER_KEY), Duration.ZERO));
            stage.assertBusy(KEY);
        });

        stage.assertFree(KEY);
    }

    @Test
    default void acquireAllTakesARepeatedKeyOnceAndLeavesItsArgumentAlone(Stage stage) {
        List<String> keys = new ArrayList<>(Collections.nCopies(10_001, OTHER_KEY));
        keys.add(KEY);
        List<String> given = List.copyOf(keys);

        KeyLock lock = stage.locks().acquireAll(keys, FOR_EVER);
        assertEquals(given, keys);
        keys.clear();
        assertEquals(2, stage.locks().heldKeys().size());
        lock.close();

        stage.assertFree(KEY);
        stage.assertFree(OTHER_KEY);
    }

    @Test
    default void acquireAllTakesFromNoKeysUpToTenThousand(Stage stage) {
        KeyLockManager locks = stage.locks();
        List<String> tooMany =
                IntStream.range(0, 10_001).mapToObj(i -> "order:" + i).toList();

        for (int count : new int[] {0, 10_000}) {
            KeyLock lock = locks.acquireAll(tooMany.subList(0, count), FOR_EVER);
            try (lock) {
                assertEquals(count, locks.heldKeys().size());
            }
        }
        assertThrows(IllegalArgumentException.class, () -> locks.acquireAll(tooMany, FOR_EVER));
    }

    private static boolean deadlocks(KeyLockManager locks, String key) {
        return deadlocks(EntryPoint.RUN, locks, key);
    }

    private static boolean deadlocks(EntryPoint entry, KeyLockManager locks, String key) {
        try {
            entry.run(locks, key, () -> {});
            return false;
        } catch (KeyLockDeadlockException expected) {
            return true;
        }
    }
}
