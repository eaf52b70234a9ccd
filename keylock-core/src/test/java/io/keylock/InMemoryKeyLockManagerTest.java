package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the contract does not cover: core with no transaction scope, and the engine's own machinery. */
@SuppressWarnings("ThreadPriorityCheck") // Yielding makes threads meet on two cores.
class InMemoryKeyLockManagerTest {
    private static final List<String> KEYS = List.of("AaAa", "AaBB", "BBAa", "other");

    @AutoClose
    private final KeyLockManager locks = new InMemoryKeyLockManager();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void itsThreadEndsWhenNoKeyIsInUseAndAgesAreStillToldAfterwards() {
        locks.run("k", () -> assertThat(watchdogs()).isNotEmpty());
        await().until(() -> watchdogs().isEmpty());
        try (KeyLock ignored = locks.acquire("k", ChronoUnit.FOREVER.getDuration())) {
            await().until(() -> locks.heldKeys().get(0).age().toMillis() >= 200);
            assertThat(locks.heldKeys().get(0).age()).isLessThan(Duration.ofMinutes(1));
        }
    }

    @Test
    void closingWithAGraceWaitsForHolders() throws Exception {
        KeyLock lock = locks.acquire("k", Duration.ZERO);
        assertThat(locks.close(Duration.ofMillis(20))).isFalse();
        Future<Boolean> closing = threads.submit(() -> locks.close(Duration.ofMinutes(1)));
        lock.close();
        assertThat(closing.get()).isTrue();
    }

    @Test
    void refusesANegativeWait() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KeyLockSettings.builder().waitTimeout(Duration.ofSeconds(-1)))
                .withMessageContaining("PT-1S");
    }

    @Test
    void reportsNoDeadlockAmongThreadsThatTakeKeysInOrder() throws Exception {
        assertThat(deadlocksWhileNesting(true)).isZero();
    }

    @Test
    void endsEveryCycleAmongThreadsThatTakeKeysInAnyOrder() throws Exception {
        assertThat(deadlocksWhileNesting(false)).isPositive();
    }

    /** A cycle that nobody sees, or a lost wake-up, ends in a timeout and fails the test. */
    private int deadlocksWhileNesting(boolean inOrder) throws Exception {
        List<Callable<Integer>> workers = new ArrayList<>();
        for (int seed = 0; seed < 6; seed++) {
            Random random = new Random(seed);
            workers.add(() -> {
                int deadlocks = 0;
                for (int i = 0; i < 2000; i++) {
                    int a = random.nextInt(KEYS.size());
                    int b = random.nextInt(KEYS.size());
                    try {
                        locks.run(KEYS.get(inOrder ? Math.min(a, b) : a), () -> {
                            Thread.yield();
                            locks.run(KEYS.get(inOrder ? Math.max(a, b) : b), () -> {});
                        });
                    } catch (KeyLockDeadlockException e) {
                        deadlocks++;
                    }
                }
                return deadlocks;
            });
        }
        int deadlocks = 0;
        for (Future<Integer> worker : threads.invokeAll(workers)) {
            deadlocks += worker.get();
        }
        assertThat(locks.heldKeys()).isEmpty();
        return deadlocks;
    }

    private static List<Thread> watchdogs() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("keylock-watchdog"))
                .toList();
    }
}
