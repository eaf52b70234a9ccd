package io.keylock.testkit;

import static io.keylock.testkit.Side.RIVAL_MANAGER;
import static io.keylock.testkit.Side.SAME_MANAGER;
import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.springframework.transaction.annotation.Propagation.REQUIRED;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Further tests for a {@link KeyLockContract} whose backend has shared locks and permits. Implement it to run them, or {@link AmongInstances} for a distributed one. */
@SuppressWarnings("try")
public interface SharesKeys {

    /** Readers of both instances are inside at once, and the last of them keeps a writer out. */
    @Test
    default void readersOverlapEachOtherAndNeverAWriter(Stage stage) {
        Stage.Holder first = stage.hold(stage.locks(), reader());
        Stage.Holder second = stage.hold(stage.locks(RIVAL_MANAGER), reader());
        Stage.Holder third = stage.hold(stage.locks(), reader());
        first.release();
        third.release();
        stage.assertBusy(KEY);
        assertFalse(stage.canTake(SAME_MANAGER, LockSpec.ofAll(List.of("a:1", KEY)), Duration.ZERO));
        Task<Boolean> writer = stage.startWaiter(KEY, () -> stage.locks().run(KEY, () -> true), false);
        second.release();
        writer.join();
    }

    /** Those who waited behind it go in together. */
    @ParameterizedTest
    @EnumSource(Side.class)
    default void aWriterKeepsReadersAndPermitsOut(Side side, Stage stage) {
        Stage.Holder writer = stage.hold(KEY);
        assertFalse(stage.canTake(side, reader(), BRIEFLY));
        assertFalse(stage.canTake(side, permits(2), Duration.ZERO));
        Gate together = new Gate(3);
        List<Task<Boolean>> readers = IntStream.range(0, 3)
                .mapToObj(i -> stage.startWaiter(side, KEY, () -> run(stage.locks(side), reader(), together::meet)))
                .toList();
        writer.release();
        readers.forEach(Task::join);
    }

    /** The transactions of a group do not wait for each other either. */
    @Test
    default void exactlySoManyPermitsAreOut(Stage stage) {
        Gate together = new Gate(3);
        stage.race(
                3,
                (instance, number) -> run(
                        instance.locks(),
                        permits(3),
                        () -> instance.transactions().run(together::meet)));

        Stage.Holder first = stage.hold(stage.locks(), permits(2));
        stage.hold(stage.locks(RIVAL_MANAGER), permits(2));
        stage.assertBusy(KEY);
        for (Side side : Side.values()) {
            assertFalse(stage.canTake(side, permits(2), BRIEFLY));
        }
        Task<Boolean> next = stage.startWaiter(KEY, () -> run(stage.locks(RIVAL_MANAGER), permits(2), () -> {}), false);
        first.release();
        next.join();
    }

    /** As during a deployment. */
    @Test
    default void theGreaterOfTwoLimitsIsNeverExceeded(Stage stage) {
        AtomicInteger inside = new AtomicInteger();
        stage.race(8, (instance, number) -> {
            for (int i = 0; i < 15; i++) {
                run(instance.locks(), permits(2 + number % 2), () -> {
                    assertTrue(inside.incrementAndGet() <= 3, "More than three are inside");
                    Patience.pause(Duration.ofMillis(1));
                    inside.decrementAndGet();
                });
            }
        });
    }

    /** Under load, no reader sees a writer's row change, and no write is lost. */
    @Test
    default void readersSeeNoWriteInProgress(Stage stage) {
        Counter counter = stage.newCounter();
        stage.race(6, (instance, number) -> {
            for (int i = 0; i < 10; i++) {
                if (number < 2) {
                    instance.locks().run(KEY, () -> instance.transactions().run(() -> counter.increment(instance)));
                } else {
                    run(instance.locks(), reader(), () -> assertEquals(counter.read(instance), counter.read(instance)));
                }
            }
        });
        counter.assertIs(20);
    }

    /** The key is never free meanwhile, as each of the crowd comes back at once. */
    @ParameterizedTest
    @EnumSource(Side.class)
    default void nobodyStarvesBehindACrowd(Side side, Stage stage) {
        LockSpec writer = LockSpec.of(KEY);
        for (List<LockSpec> pair : List.of(
                List.of(reader(), writer),
                List.of(writer, reader()),
                List.of(permits(2), writer),
                List.of(permits(2), permits(2)))) {
            AtomicBoolean served = new AtomicBoolean();
            Gate crowded = new Gate(8);
            List<Task<Boolean>> crowd = IntStream.range(0, 4)
                    .mapToObj(i -> stage.start("crowd", () -> {
                        while (!served.get()) {
                            run(stage.locks(), pair.get(0), () -> {
                                crowded.open();
                                Patience.pause(Duration.ofMillis(5));
                            });
                        }
                    }))
                    .toList();
            try {
                crowded.pass();
                assertTrue(
                        stage.canTake(side, pair.get(1), Patience.LIMIT.dividedBy(2)),
                        () -> pair.get(1).mode() + " starved behind "
                                + pair.get(0).mode());
            } finally {
                served.set(true);
            }
            crowd.forEach(Task::join);
        }
    }

    /** Whatever it had taken on the way is given back. */
    @ParameterizedTest
    @EnumSource(Side.class)
    default void aWriterThatGivesUpHoldsNoReaderUp(Side side, Stage stage) {
        stage.hold(stage.locks(), reader());
        assertFalse(stage.canTake(side, KEY, BRIEFLY));
        for (Side each : Side.values()) {
            assertTrue(stage.canTake(each, reader(), Duration.ofSeconds(2)));
        }
    }

    /** A stronger hold covers a weaker section, and stays as it is. */
    @Test
    default void reEntryTakesNothingMore(Stage stage) {
        KeyLockManager locks = stage.locks();
        locks.run(KEY, () -> {
            run(locks, reader(), () -> run(locks, permits(1), () -> {}));
            assertFalse(stage.canTake(RIVAL_MANAGER, reader(), Duration.ZERO));
        });
        run(
                locks,
                permits(2),
                () -> run(
                        locks,
                        permits(2),
                        () -> run(
                                locks,
                                reader(),
                                () -> assertTrue(stage.canTake(RIVAL_MANAGER, permits(2), Duration.ofSeconds(2))))));
    }

    /** Although the wait is for ever. */
    @Test
    default void anUpgradeFailsAtOnceWithTheRemedy(Stage stage) {
        KeyLockManager locks = stage.locks();
        for (LockSpec held : List.of(reader(), permits(2))) {
            run(locks, held, () -> {
                KeyLockDeadlockException refusal =
                        assertThrows(KeyLockDeadlockException.class, () -> locks.acquire(KEY, FOR_EVER));
                assertFalse(refusal.isCycle());
                assertTrue(refusal.toString().contains("exclusive lock first"), refusal::getMessage);
                stage.assertBusy(KEY);
            });
        }
        run(locks, reader(), () -> assertThrows(KeyLockDeadlockException.class, () -> locks.acquire(permits(2))));
    }

    /** The second reader is held up only by the writer ahead of it. */
    @Test
    default void aCycleThroughReadersIsFound(Stage stage) {
        KeyLockManager locks = stage.locks();
        Gate cross = new Gate();
        Task<Boolean> reading;
        Task<Boolean> writing;
        try (KeyLock other = locks.acquire(OTHER_KEY, FOR_EVER)) {
            Gate inside = new Gate();
            reading = stage.start(
                    "reader",
                    () -> run(locks, reader(), () -> {
                        inside.open();
                        cross.pass();
                        locks.run(OTHER_KEY, () -> {});
                    }));
            inside.pass();
            writing = stage.startWaiter(SAME_MANAGER, KEY);
            cross.open();
            Patience.until("the reader is parked", () -> stage.waiters(OTHER_KEY) == 1 && reading.isParked());
            assertTrue(assertThrows(KeyLockDeadlockException.class, () -> locks.acquire(reader()))
                    .isCycle());
        }
        reading.join();
        writing.join();
    }

    /** Another holder will give its permit back. */
    @Test
    default void aCycleThroughOneOfSeveralPermitsIsNoDeadlock(Stage stage) {
        KeyLockManager locks = stage.locks();
        Stage.Holder running = stage.hold(locks, permits(2));
        Task<Boolean> crossing;
        try (KeyLock other = locks.acquire(OTHER_KEY, FOR_EVER)) {
            crossing = stage.startWaiter(
                    SAME_MANAGER, OTHER_KEY, () -> run(locks, permits(2), () -> locks.run(OTHER_KEY, () -> {})));
            assertThrows(
                    KeyLockTimeoutException.class,
                    () -> locks.acquire(permits(2).waitAtMost(BRIEFLY)));
            running.release();
            locks.acquire(permits(2)).close();
        }
        crossing.join();
    }

    /** As an exclusive key is. */
    @Test
    default void aShareIsKeptUntilTheTransactionEnds(Stage stage) {
        for (LockSpec spec : List.of(reader(), permits(2))) {
            stage.home().inTransaction(REQUIRED, status -> {
                run(stage.locks(), spec, () -> {});
                stage.assertBusy(KEY);
            });
            stage.assertFree(KEY);
        }
    }

    /** One of them is busy. */
    @Test
    default void manyKeysAreSharedAllOrNone(Stage stage) {
        LockSpec all = LockSpec.ofAll(List.of("a:1", "b:1", KEY, "z:1"));
        Stage.Holder writer = stage.hold(stage.locks(RIVAL_MANAGER), KEY);
        assertFalse(stage.canTake(SAME_MANAGER, all.shared(), BRIEFLY));
        stage.assertFree("b:1");
        writer.release();
        for (LockSpec spec : List.of(all.shared(), all.permits(2))) {
            run(stage.locks(), spec, () -> {
                assertTrue(stage.canTake(RIVAL_MANAGER, spec, Duration.ofSeconds(2)));
                stage.assertBusy("z:1");
            });
        }
    }

    /** So does the list of held keys. */
    @Test
    default void aTimeoutNamesEveryHolder(Stage stage) {
        List<Stage.Holder> readers = List.of(stage.hold(stage.locks(), reader()), stage.hold(stage.locks(), reader()));
        String message = assertThrows(
                        KeyLockTimeoutException.class, () -> stage.locks().acquire(KEY, BRIEFLY))
                .toString();
        for (Stage.Holder reader : readers) {
            assertTrue(message.contains(reader.task().thread().getName()) && message.contains("shared"), message);
        }
        assertEquals(
                List.of("shared", "shared"),
                stage.locks().heldKeys().stream()
                        .map(held -> held.mode().name())
                        .toList());
    }

    private static LockSpec reader() {
        return LockSpec.of(KEY).shared();
    }

    private static LockSpec permits(int permits) {
        return LockSpec.of(KEY).permits(permits);
    }

    private static boolean run(KeyLockManager locks, LockSpec spec, Runnable body) {
        try (KeyLock held = locks.acquire(spec)) {
            body.run();
            return true;
        }
    }

    /** For a {@link DistributedKeyLockContract}, whose {@code loseLock} and {@code holderOf} must then know a sole member. */
    interface AmongInstances extends SharesKeys {

        /** Its place comes back, too. */
        @Test
        default void aLostShareRollsBackItsTransaction(Stage stage) {
            Counter counter = stage.newCounter();
            Instance home = stage.home();
            stage.faults()
                    .assertTransactionFails(() -> run(
                            home.locks(),
                            permits(1),
                            () -> home.transactions().run(() -> {
                                counter.increment(home);
                                stage.faults().lose(KEY);
                            })));
            counter.assertIs(0);
            assertTrue(stage.canTake(RIVAL_MANAGER, permits(1), Patience.LIMIT.dividedBy(2)));
        }

        /** As the server knows it. */
        @Test
        default void aTimeoutNamesAMemberInAnotherInstance(Stage stage) {
            stage.hold(stage.locks(RIVAL_MANAGER), permits(1));
            String holder = stage.faults().backend().holderOf(KEY);
            for (LockSpec spec : List.of(LockSpec.of(KEY), permits(1))) {
                String message = assertThrows(
                                KeyLockTimeoutException.class,
                                () -> stage.locks().acquire(spec.waitAtMost(BRIEFLY)))
                        .toString();
                assertTrue(message.contains(holder), message);
            }
        }
    }
}
