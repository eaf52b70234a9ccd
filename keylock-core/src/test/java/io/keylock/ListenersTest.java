package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.KeyLockListener.Refusal;
import io.keylock.KeyLockListener.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the contract does not cover: listeners that fail, and the rarer refusals. */
class ListenersTest {
    private final List<Object> heard = new CopyOnWriteArrayList<>();
    private final KeyLockListener recorder = (backend, key) -> new Request() {
        @Override
        public void refused(Refusal reason, Duration waited) {
            heard.add(reason);
        }

        @Override
        public void released(Duration held) {
            heard.add(backend + " " + key);
        }
    };

    @AutoClose
    private final Log log = new Log();

    @Test
    void oneThatThrowsBreaksNeitherTheLockNorTheNextListenerAndLeaksNoMaskedKey() {
        KeyLockSettings settings = KeyLockSettings.builder()
                .maskKeys(true)
                .listener((backend, key) -> {
                    throw new AssertionError(key);
                })
                .listener((backend, key) -> null)
                .listener((backend, key) -> new Request() {
                    @Override
                    public void acquired(Duration waited) {
                        throw new IllegalStateException(key);
                    }

                    @Override
                    public void released(Duration held) {
                        throw new NoClassDefFoundError(key);
                    }
                })
                .listener(recorder)
                .build();
        try (KeyLockManager locks = new InMemoryKeyLockManager(settings)) {
            assertThat(locks.run("secret", () -> 1) + locks.run("secret", () -> 2))
                    .isEqualTo(3);
            assertThat(locks.heldKeys()).isEmpty();
        }

        assertThat(heard).containsExactly("memory secret", "memory secret");
        assertThat(log.records)
                .hasSize(2)
                .allSatisfy(
                        line -> assertThat(line.getMessage() + line.getThrown()).doesNotContain("secret"));
    }

    @Test
    void aLoggerThatFailsToReportOneLeaksNoLock() {
        log.breakDown();
        KeyLockListener failing = (backend, key) -> new Request() {
            @Override
            public void acquired(Duration waited) {
                throw new IllegalStateException();
            }
        };
        try (KeyLockManager locks = new InMemoryKeyLockManager(
                KeyLockSettings.builder().listener(failing).build())) {
            assertThat(locks.run("k", () -> 1)).isOne();
            assertThat(locks.heldKeys()).isEmpty();
        }
        assertThat(log.records).hasSize(1);
    }

    @Test
    void hearsOfADeadlockAnInterruptAndAClosedManager() throws InterruptedException {
        KeyLockManager locks = new InMemoryKeyLockManager(
                KeyLockSettings.builder().listener(recorder).build());
        Thread other = new Thread(() -> locks.run("b", () -> locks.run("a", () -> {})));
        locks.run("a", () -> {
            other.start();
            await().until(() -> other.getState() == Thread.State.TIMED_WAITING);
            assertThatThrownBy(() -> locks.run("b", () -> {})).isInstanceOf(KeyLockDeadlockException.class);
        });
        other.join();
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> locks.run("a", () -> {})).isInstanceOf(KeyLockInterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
        locks.close();
        assertThatThrownBy(() -> locks.run("a", () -> {})).isInstanceOf(KeyLockUnavailableException.class);

        assertThat(heard)
                .filteredOn(Refusal.class::isInstance)
                .containsExactly(Refusal.DEADLOCK, Refusal.INTERRUPTED, Refusal.UNAVAILABLE);
    }
}
