package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keylock.KeyLock;
import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockUnavailableException;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsIT extends RedisScenario {
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void anInterruptWhileTheGrantIsOnItsWayLeavesNoLock() throws Exception {
        KeyLockManager locks = linked(HOUR);
        link.dropReplies();
        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        Future<?> caller = threads.submit(() -> outcome.complete(catchThrowable(() -> locks.acquire(KEY, HOUR))));
        until(this::isOwned);

        caller.cancel(true);

        assertThat(outcome.get()).isInstanceOf(KeyLockInterruptedException.class);
        until(() -> !isOwned());
    }

    @Test
    void aGrantThatArrivesLateIsGivenBack() {
        KeyLockManager locks = linked(HOUR);
        link.delay(Duration.ofSeconds(1));

        assertThatThrownBy(() -> locks.tryAcquire(KEY, Duration.ZERO)).isInstanceOf(KeyLockUnavailableException.class);

        until(() -> server.command("HEXISTS", HASH, "last").equals("1"));
        assertThat(isOwned()).isFalse();
    }

    @Test
    void anAcquireWhoseReplyIsLostIsRepeatedAndReleasedOnce() throws Exception {
        KeyLockManager locks = linked(HOUR);
        link.dropReplies();
        Future<Long> caller = threads.submit(() -> {
            try (KeyLock lock = locks.acquire(KEY, LONG)) {
                return locks.fencingToken(KEY).orElseThrow();
            }
        });
        until(this::isOwned);
        long stamp = Long.parseLong(server.command("HGET", HASH, "stamp"));

        link.heal();
        link.dropConnections();

        assertThat(caller.get()).isEqualTo(stamp * 256);
        assertThat(isOwned()).isFalse();
    }

    @Test
    void aReleaseThatFailsGoesOnInTheBackground() {
        KeyLockManager locks = linked(HOUR);

        assertThatThrownBy(() -> locks.run(KEY, link::blackHole)).isInstanceOf(KeyLockLostException.class);

        assertThat(isOwned()).isTrue();
        link.heal();
        link.dropConnections();
        until(() -> !isOwned());
    }

    @Test
    void aLockWhoseReleaseFailedDoesNotMakeTheKeyBusyForTheNextCaller() {
        KeyLockManager locks = direct();
        assertThatThrownBy(() -> locks.run(KEY, () -> server.command("ACL", "SETUSER", "default", "-@scripting")))
                .isInstanceOf(KeyLockLostException.class);
        for (int call = 0; call < 5; call++) {
            assertThatThrownBy(() -> locks.tryAcquire(KEY, Duration.ZERO))
                    .isInstanceOf(KeyLockUnavailableException.class);
        }
        assertThat(isOwned()).isTrue();

        server.command("ACL", "SETUSER", "default", "+@all");

        locks.acquire(KEY, Duration.ZERO).close();
        // The calls in between sent no acquire, and so left nothing to release.
        assertThat(server.command("HEXISTS", HASH, "barred")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theDeadlineHoldsWhenRedisIsDownOrTheLinkIsDead(boolean down) {
        KeyLockManager locks = down ? direct() : linked(HOUR);
        if (down) {
            server.kill();
        } else {
            link.blackHole();
        }
        long start = System.nanoTime();

        assertThatThrownBy(() -> locks.tryAcquire(KEY, Duration.ofMillis(300)))
                .isInstanceOf(KeyLockUnavailableException.class);

        // Left to itself, Redisson takes 3 s.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMillis(2_500));
    }

    @Test
    void aStreamOfCallersOnADeadLinkIsNeverToldThatAFreeKeyIsBusy() throws Exception {
        KeyLockManager locks = linked(HOUR);
        link.blackHole();
        List<Future<?>> callers = new ArrayList<>();

        for (int i = 0; i < 40; i++) {
            callers.add(threads.submit(() -> locks.tryAcquire(KEY, Duration.ofSeconds(1))));
            // The pace of arrivals.
            Thread.sleep(50);
        }

        for (Future<?> caller : callers) {
            assertThatThrownBy(caller::get).hasCauseInstanceOf(KeyLockUnavailableException.class);
        }
    }

    @Test
    void manyKeysAreGivenUpOnADeadLinkWithoutWaitingForEach() {
        KeyLock many = linked(HOUR)
                .acquireAll(IntStream.range(0, 50).mapToObj(i -> "order:" + i).toList(), LONG);
        link.blackHole();
        long start = System.nanoTime();

        assertThatThrownBy(many::close).isInstanceOf(KeyLockLostException.class);

        // Waiting for each would take 150 s.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(LONG);
    }

    @RepeatedTest(5)
    void commandsSentTogetherSurviveAFlushOfScriptsAndANeighboursError() throws Exception {
        KeyLockManager locks = direct();
        server.command("SET", HASH, "not a hash");
        List<Future<?>> callers = new ArrayList<>();

        for (int thread = 2; thread < 18; thread++) {
            String key = "order:" + thread;
            callers.add(threads.submit(() -> {
                for (int i = 0; i < 100; i++) {
                    locks.acquire(key, Duration.ZERO).close();
                }
            }));
        }
        for (int i = 0; i < 5; i++) {
            server.command("SCRIPT", "FLUSH");
            assertThatThrownBy(() -> locks.acquire(KEY, Duration.ZERO)).hasMessageContaining("WRONGTYPE");
        }

        for (Future<?> caller : callers) {
            caller.get();
        }
    }

    @Test
    void anErrorOnOneKeyDoesNotCutShortTheReleaseOfAnother() {
        KeyLockManager locks = linked(HOUR);
        server.command("SET", HASH, "not a hash");
        KeyLock neighbour = locks.acquire("order:2", LONG);
        assertThatThrownBy(() -> locks.acquire(KEY, Duration.ZERO)).hasMessageContaining("WRONGTYPE");

        link.delay(Duration.ofMillis(50));

        assertThatCode(neighbour::close).doesNotThrowAnyException();
    }

    @Test
    void anOverwrittenLockDoesNotCutShortTheReleaseOfAnother() {
        KeyLockManager locks = linked(HOUR);
        KeyLock neighbour = locks.acquire("order:2", LONG);
        KeyLock overwritten = locks.acquire(KEY, LONG);
        server.command("SET", HASH, "not a hash");
        link.delay(Duration.ofMillis(50));

        assertThatThrownBy(overwritten::close).isInstanceOf(KeyLockLostException.class);

        assertThatCode(neighbour::close).doesNotThrowAnyException();
    }

    @Test
    void theLeaseRenewsItselfAfterItsScriptIsFlushed() {
        KeyLockManager locks = linked(SHORT_LEASE);

        locks.run(KEY, () -> {
            server.command("SCRIPT", "FLUSH");
            long first = Long.parseLong(server.command("HGET", HASH, "until"));
            until(() -> Long.parseLong(server.command("HGET", HASH, "until")) > first + SHORT_LEASE.toMillis());
            locks.ensureHeld(KEY);
        });
    }

    @Test
    void aHolderThatIsCutOffKnowsOfItsLossBeforeAnyoneElseHasTheKey() throws Exception {
        KeyLockManager locks = linked(SHORT_LEASE);
        KeyLockManager rival = direct();
        KeyLock lock = locks.acquire(KEY, LONG);
        long first = locks.fencingToken(KEY).orElseThrow();
        link.blackHole();

        assertThat(threads.submit(() -> token(rival)).get()).isGreaterThan(first);

        // Without a cause: it has asked nobody.
        assertThatThrownBy(() -> locks.ensureHeld(KEY))
                .isInstanceOf(KeyLockLostException.class)
                .hasNoCause();
        assertThatThrownBy(lock::close).isInstanceOf(KeyLockLostException.class);
    }

    @Test
    void tokensRiseAcrossARestartWithoutPersistence() {
        KeyLockManager locks = direct();
        long before = token(locks);

        server.kill();
        server.restart();

        assertThat(token(locks)).isGreaterThan(before);
    }

    @Test
    void aGrantWaitsForItsReplicaAndIsRefusedWithoutIt() {
        RedisServer replica = closeLater(server.startReplica());
        KeyLockManager locks = instance(server.port(), options -> options.replicas(1, Duration.ofMillis(300)));
        // It ends with the scripts loaded. Loading one waits for the replica a second time.
        for (int round = 0; round < 2; round++) {
            server.command("SCRIPT", "FLUSH");
            locks.run(KEY, () -> {
                assertThat(replica.command("HEXISTS", HASH, "owner")).isEqualTo("1");
                locks.ensureHeld(KEY);
            });
        }

        replica.kill();

        assertThatThrownBy(() -> locks.acquire(KEY, Duration.ofMillis(100)))
                .isInstanceOf(KeyLockUnavailableException.class)
                .hasMessageContaining("0 of 1 replicas");
        until(() -> !isOwned());
    }
}
