package io.keylock.testkit;

import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Promise 1: bodies of equal keys never overlap, and different keys never wait for each other. */
interface Exact {

    @Test
    default void bodiesOfEqualKeysNeverOverlap(Stage stage) {
        List<String> keys = AwkwardKeys.colliding(3);
        Set<String> inside = ConcurrentHashMap.newKeySet();
        AtomicInteger bodies = new AtomicInteger();

        stage.race(8, (instance, thread) -> {
            for (int turn = 0; turn < 60; turn++) {
                String key = AwkwardKeys.copyOf(keys.get((thread + turn) % keys.size()));
                EntryPoint.inTurn(turn).run(instance.locks(), key, () -> {
                    assertTrue(inside.add(key), "Two bodies of one key overlap");
                    // Lets the others run while this body is open, even on one core.
                    LockSupport.parkNanos(50_000);
                    bodies.incrementAndGet();
                    inside.remove(key);
                });
            }
        });

        assertEquals(8 * 60, bodies.get());
    }

    @Test
    default void noUpdateIsLostWithTheLockAroundTheTransaction(Stage stage) {
        Counter counter = stage.newCounter();

        // More threads than connections: a waiter must not take the one that the holder needs.
        stage.race(32, (instance, thread) -> {
            for (int turn = 0; turn < 5; turn++) {
                instance.locks().run(KEY, () -> instance.transactions().run(() -> counter.increment(instance)));
            }
        });

        counter.assertIs(32 * 5);
    }

    @ThroughEveryEntryPoint
    default void aKeyIsBusyExactlyWhileItsBodyRuns(EntryPoint entry, Stage stage) {
        entry.run(stage.locks(), KEY, () -> stage.assertBusy(KEY));

        stage.assertFree(KEY);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.keylock.testkit.AwkwardKeys#pairs")
    default void keysCompareAsJavaStringsDo(String one, String other, Stage stage) {
        stage.locks().run(one, () -> {
            stage.assertBusy(AwkwardKeys.copyOf(one));
            stage.assertFree(other);
            assertFalse(stage.locks().isHeldByCurrentThread(other));
        });
        stage.locks().run(other, () -> {
            stage.assertBusy(AwkwardKeys.copyOf(other));
            stage.assertFree(one);
        });
    }

    @Test
    default void bodiesOfDifferentKeysRunAtTheSameTime(Stage stage) {
        List<String> keys = AwkwardKeys.colliding(6);
        Gate allInside = new Gate(keys.size());

        stage.race(keys.size(), (instance, thread) -> instance.locks().run(keys.get(thread), allInside::meet));

        assertTrue(allInside.isOpen());
    }

    @Test
    default void keysWithEqualHashCodesAreGivenBackOneByOne(Stage stage) {
        List<String> keys = AwkwardKeys.colliding(32);
        List<KeyLock> locks =
                keys.stream().map(key -> stage.locks().acquire(key, FOR_EVER)).toList();

        for (int i = 0; i < keys.size(); i += 2) {
            locks.get(i).close();
        }

        for (int i = 0; i < keys.size(); i += 2) {
            stage.assertFree(keys.get(i));
            stage.assertBusy(keys.get(i + 1));
        }
        locks.forEach(KeyLock::close);
    }

    @Test
    default void aWaiterForOneKeyDoesNotHoldUpAnother(Stage stage) {
        List<String> keys = AwkwardKeys.colliding(2);
        Stage.Holder holder = stage.hold(keys.get(0));
        Task<Boolean> near = stage.startWaiter(Side.SAME_MANAGER, keys.get(0));
        Task<Boolean> far = stage.startWaiter(Side.RIVAL_MANAGER, keys.get(0));

        stage.assertFree(keys.get(1));

        holder.release();
        near.join();
        far.join();
    }
}
