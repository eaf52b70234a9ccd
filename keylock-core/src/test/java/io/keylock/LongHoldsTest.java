package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LongHoldsTest {
    private final KeyLockSettings.Builder settings =
            KeyLockSettings.builder().longHoldThreshold(Duration.ofMillis(500));

    @AutoClose
    private final Log log = new Log();

    @Test
    void logsTheKeyItsWaitersAndTheStackOnceAndThenTheRelease() throws InterruptedException {
        try (KeyLockManager locks = new InMemoryKeyLockManager(settings.build())) {
            Thread waiter = new Thread(() -> locks.run("order:주문\n1", () -> {}), "the-waiter");
            locks.run("order:주문\n1", () -> {
                waiter.start();
                stallUntilLogged(1);
                // Two further rounds of the watchdog.
                await().until(() -> locks.heldKeys().get(0).age().toMillis() > 3_300);
            });
            waiter.join();
            await().until(() -> log.records.size() >= 2);
        }

        assertThat(log.lines()).hasSize(2);
        assertThat(log.lines().get(0))
                .contains("Key 'order:주문\\n1' held for", "Waiting in this JVM: 1, thread 'the-waiter'");
        assertThat(log.records.get(0).getThrown()).hasStackTraceContaining("stallUntilLogged");
        assertThat(log.lines().get(1)).contains("Key 'order:주문\\n1' released after");
    }

    @Test
    void namesTheModeAndAllHolders() {
        LockSpec permit = LockSpec.of("api:1").permits(3);
        try (KeyLockManager locks = new InMemoryKeyLockManager(settings.build());
                KeyLock ignored = locks.acquire(permit)) {
            CompletableFuture.runAsync(
                            () -> {
                                try (KeyLock second = locks.acquire(permit)) {
                                    stallUntilLogged(2);
                                }
                            },
                            task -> new Thread(task, "the-second").start())
                    .join();
        }
        await().until(() -> log.records.size() >= 4);

        assertThat(log.lines().get(1)).contains("Key 'api:1' held (permits=3) for");
        assertThat(log.lines().get(1).split("All holders in this JVM: ", -1)[1])
                .contains(
                        "'the-second' (permits=3)", "'" + Thread.currentThread().getName() + "' (permits=3)");
    }

    @Test
    void manyKeysOfOneThreadShareAnEntryWhichIsMaskedAndEndsEvenAfterClose() {
        KeyLockManager locks =
                new InMemoryKeyLockManager(settings.maskKeys(true).build());
        List<String> keys =
                IntStream.range(0, 100).mapToObj(i -> "user:secret" + i).toList();
        try (KeyLock ignored = locks.acquireAll(keys, Duration.ZERO)) {
            stallUntilLogged(1);
            locks.close();
        }
        await().until(() -> log.records.size() >= 2);

        assertThat(log.lines())
                .hasSize(2)
                .allSatisfy(line ->
                        assertThat(line).contains("'user:#", "and 95 more").doesNotContain("secret"));
    }

    @Test
    void theWatchdogOutlivesALoggerThatFails() {
        log.breakDown();
        try (KeyLockManager locks = new InMemoryKeyLockManager(settings.build())) {
            locks.run("k", () -> stallUntilLogged(1));
            stallUntilLogged(2);
        }

        assertThat(log.lines().get(1)).contains("released after");
    }

    @Test
    void closeEndsTheWatchdogThoughADeadThreadStillHoldsAKey() throws InterruptedException {
        KeyLockManager locks = new InMemoryKeyLockManager(settings.build());
        Thread forgetful =
                new Thread(() -> assertThat(locks.acquire("k", Duration.ZERO)).isNotNull());
        forgetful.start();
        forgetful.join();
        stallUntilLogged(1);
        Thread watchdog = log.lastThread;

        locks.close();

        await().until(() -> !watchdog.isAlive());
        assertThat(log.lines()).singleElement().asString().contains("has ended without closing");
    }

    @Test
    void zeroTurnsItOff() {
        try (KeyLockManager locks = new InMemoryKeyLockManager(
                settings.longHoldThreshold(Duration.ZERO).build())) {
            locks.run(
                    "k", () -> await().until(() -> locks.heldKeys().get(0).age().toMillis() > 300));
        }

        assertThat(log.lines()).isEmpty();
    }

    private void stallUntilLogged(int lines) {
        await().until(() -> log.records.size() >= lines);
    }
}
