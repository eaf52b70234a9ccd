package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TakingTurnsIT extends RedisScenario {

    @Test
    void anUncontendedCallCostsTwoCommands() {
        KeyLockManager locks = direct();
        token(locks);
        long before = scriptsRun();

        token(locks);

        assertThat(scriptsRun() - before).isEqualTo(2);
    }

    @Test
    void aHotKeyPassesLocallyWithRisingTokensWhileInstancesTakeTurns() throws Exception {
        List<KeyLockManager> instances = List.of(direct(), direct());
        List<Long> tokens = Collections.synchronizedList(new ArrayList<>());
        List<Integer> sides = Collections.synchronizedList(new ArrayList<>());
        List<Future<?>> callers = new ArrayList<>();

        for (int thread = 0; thread < 16; thread++) {
            int side = thread % 2;
            KeyLockManager locks = instances.get(side);
            callers.add(threads.submit(() -> {
                while (tokens.size() < 4_000) {
                    locks.run(KEY, () -> {
                        tokens.add(locks.fencingToken(KEY).orElseThrow());
                        sides.add(side);
                    });
                }
            }));
        }
        for (Future<?> caller : callers) {
            caller.get();
        }

        assertThat(tokens).isSorted().doesNotHaveDuplicates();
        // A call that commits nothing checks the lock once. Taking and releasing it would make that two.
        assertThat(scriptsRun()).isLessThan(tokens.size() * 3L / 2);
        assertThat(Collections.frequency(sides, 0)).isBetween(1_000, 3_000);
        assertThat(isOwned()).isFalse();
    }

    @Test
    void waitersForManyKeysAreWokenThroughOneSubscription() throws Exception {
        KeyLockManager waiting = direct();
        List<String> keys = IntStream.range(0, 300).mapToObj(i -> "order:" + i).toList();
        List<Future<?>> waiters = new ArrayList<>();

        try (KeyLock held = direct().acquireAll(keys, LONG)) {
            keys.forEach(key ->
                    waiters.add(threads.submit(() -> waiting.acquire(key, LONG).close())));
            until(() -> isAwaited() && !server.command("PUBSUB", "CHANNELS").isBlank());
            assertThat(server.command("PUBSUB", "CHANNELS").lines()).hasSize(1);
        }
        for (Future<?> waiter : waiters) {
            waiter.get();
        }

        waiting.close();
        until(() -> server.command("PUBSUB", "CHANNELS").isBlank());
    }

    @Test
    void aMessageWakesTheWaiterWhoWouldOtherwiseAskTwiceASecond() throws Exception {
        KeyLockManager holder = direct();
        KeyLockManager waiting = direct();
        long start = System.nanoTime();

        for (int round = 0; round < 40; round++) {
            Future<Long> waiter = holder.run(KEY, () -> {
                Future<Long> started = threads.submit(() -> token(waiting));
                until(this::isAwaited);
                return started;
            });
            waiter.get();
        }

        // By the timer alone this takes 20 s.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(15));
    }

    @Test
    void aCallerThatGivesUpLeavesItsInstancesPlaceToTheNext() throws Exception {
        KeyLockManager backlogged = direct();
        KeyLockManager later = direct();
        Future<Long> successor;
        Future<Long> latecomer;
        try (KeyLock held = direct().acquire(KEY, LONG)) {
            Future<?> first = threads.submit(() -> backlogged.tryAcquire(KEY, Duration.ofSeconds(1)));
            until(this::isAwaited);
            successor = threads.submit(() -> token(backlogged));
            latecomer = threads.submit(() -> token(later));
            first.get();
            // The place is the successor's only once it has asked.
            until(() -> server.command("HGET", HASH, "queue").split(":wake:", -1).length == 3);
        }

        assertThat(successor.get()).isLessThan(latecomer.get());
    }

    @Test
    void aWaiterSurvivesALostMessage() throws Exception {
        KeyLockManager waiting = direct();
        Future<Long> waiter;
        try (KeyLock held = direct().acquire(KEY, LONG)) {
            waiter = threads.submit(() -> token(waiting));
            until(this::isAwaited);
            server.command("ACL", "SETUSER", "default", "-publish");
        }

        assertThat(waiter.get()).isPositive();
    }

    @Test
    void aTimeoutNamesTheHoldersProcessAndLeavesTheLine() {
        try (KeyLock held = direct().acquire(KEY, LONG)) {
            assertThatThrownBy(() -> direct().acquire(KEY, Duration.ofMillis(200)))
                    .isInstanceOf(KeyLockTimeoutException.class)
                    .hasMessageContaining(
                            "held by process " + ProcessHandle.current().pid() + "@");
            until(() -> !isAwaited());
        }
    }
}
