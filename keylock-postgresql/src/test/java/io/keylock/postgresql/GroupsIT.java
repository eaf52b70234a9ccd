package io.keylock.postgresql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers and permits, as the server sees them. */
class GroupsIT extends Scenario {
    private static final AdvisoryLock LOCK = lockOf(KEY);
    private static final LockSpec WRITER = LockSpec.of(KEY).waitAtMost(LONG);

    @Test
    void aPermitIsTheSharedLockAndTheFirstFreeSlot() {
        holdOutside(LOCK.slots());
        try (KeyLock permit = application().locks.acquire(WRITER.permits(Integer.MAX_VALUE - 1))) {
            assertThat(observer.queryForList(
                            "select concat(mode, ' ', " + Holders.NUMBER + ")" + Holders.GRANTED
                                    + " and pid <> pg_backend_pid()",
                            String.class))
                    .containsExactlyInAnyOrder("ShareLock " + LOCK.number(), "ExclusiveLock " + (LOCK.slots() ^ 1));
        }
    }

    @Test
    void aSecondManagerOnTheSessionTakesAnotherSlot() {
        Application application = application();
        holdOutside(LOCK.slots() ^ 1);
        try (KeyLockManager second = new DistributedKeyLockManager(
                        PostgreSqlLockBackend.builder(application.dataSource).build());
                KeyLock first = application.locks.acquire(WRITER.permits(2))) {
            assertThat(second.tryAcquire(WRITER.permits(2).waitAtMost(Duration.ofMillis(50))))
                    .isEmpty();
            assertThat(isFree(second, WRITER.permits(3))).isTrue();
            application.locks.ensureHeld(KEY);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&preferQueryMode=simple", "&autosave=always&cleanupSavepoints=true"})
    void aWaitForAPermitThatEndsLeavesNothing(String option) throws Exception {
        Application application = application(URL + option, Pooler.NONE);
        holdOutside(LOCK.slots());
        int logged = SERVER.log().length();
        FutureTask<Void> call = new FutureTask<>(
                () -> application.inTransaction(() -> {
                    application.increment();
                    assertThatThrownBy(() -> application.locks.acquire(WRITER.permits(1)))
                            .isInstanceOf(KeyLockException.class);
                    assertThat(Thread.interrupted()).isTrue();
                    assertThat(application.locks.tryAcquire(WRITER.permits(1).waitAtMost(Duration.ofMillis(150))))
                            .isEmpty();
                    assertThat(application.show("lock_timeout")).isEqualTo("0");
                    assertThat(locks(true)).isOne();
                }),
                null);
        Thread caller = new Thread(call);
        caller.start();
        until(this::someoneWatchesTheSlots);
        caller.interrupt();
        call.get(30, SECONDS);

        assertThat(committed()).isOne();
        assertThat(SERVER.log().substring(logged)).doesNotContain("ERROR", "WARNING");
    }

    @Test
    void aFreedPermitGoesToTheWaiterAndMorePermitsPassIt() throws Exception {
        KeyLockManager busy = application().locks;
        KeyLockManager other = application().locks;
        CountDownLatch done = new CountDownLatch(1);
        holdOutside(LOCK.slots());
        KeyLock permit = busy.acquire(WRITER.permits(2));
        Future<?> waiter = threads.submit(() -> {
            try (KeyLock next = other.acquire(WRITER.permits(2))) {
                return done.await(30, SECONDS);
            }
        });
        until(this::someoneWatchesTheSlots);
        assertThat(isFree(application().locks, WRITER.permits(3))).isTrue();

        permit.close();

        assertThat(isFree(busy, WRITER.permits(2))).isFalse();
        done.countDown();
        waiter.get(30, SECONDS);
    }

    @Test
    void aTimeoutNamesEveryReader() {
        Application first = application();
        Application second = application();
        try (KeyLock one = first.locks.acquire(WRITER.shared());
                KeyLock two = second.locks.acquire(WRITER.shared())) {
            assertThatThrownBy(() -> application().locks.acquire(KEY, Duration.ofMillis(50)))
                    .isInstanceOf(KeyLockTimeoutException.class)
                    .hasMessageContainingAll("pid " + pidOf(first) + " ", "pid " + pidOf(second) + " ");
        }
    }

    @Test
    void aMembersGuardKeepsOutOnlyWritersAndAWritersGuardEveryone() {
        KeyLockManager locks = application().locks;
        observer.execute("select pg_advisory_lock_shared(" + LOCK.guard() + ")");
        assertThat(isFree(locks, WRITER)).isFalse();
        assertThat(isFree(locks, WRITER.shared())).isTrue();
        assertThat(isFree(locks, WRITER.permits(2))).isTrue();

        holdOutside(LOCK.guard());
        assertThat(isFree(locks, WRITER.shared())).isFalse();
        assertThat(isFree(locks, WRITER.permits(2))).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "TRANSACTION"})
    void batchesInEveryModeLastUntilAnAbortedTransactionEnds(Pooler pooler) {
        Application application = application(URL, pooler);
        application.transactions.setIsolationLevelName("ISOLATION_REPEATABLE_READ");
        KeyLockManager rival = application().locks;
        try (KeyLock read = application.locks.acquire(
                        LockSpec.ofAll(List.of("a:1", "a:2", "a:3")).shared());
                KeyLock permits = application.locks.acquire(
                        LockSpec.ofAll(List.of("b:1", "b:2", "b:3")).permits(1))) {
            assertThatThrownBy(() -> application.inTransaction(() -> application.locks.run(KEY, () -> {
                        application.locks.ensureHeld("b:2");
                        assertThat(locks(true)).isEqualTo(3 + 6 + 1);
                        until(() -> threads.submit(() -> isFree(
                                                rival, LockSpec.of("a:3").shared())
                                        && !isFree(rival, LockSpec.of("a:3"))
                                        && !isFree(rival, LockSpec.of("b:3").permits(1)))
                                .get());
                        application.jdbc.update("insert into counter values (0, 0)");
                    })))
                    .hasMessageContaining("duplicate key");
        } catch (KeyLockLostException endedWithItsTransaction) {
            assertThat(pooler).isEqualTo(Pooler.TRANSACTION);
        }
        assertThat(locks(true)).isZero();
    }

    private boolean someoneWatchesTheSlots() {
        return !observer.queryForList(
                        "select pid from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()")
                .isEmpty();
    }

    private static int pidOf(Application application) {
        return application.jdbc.queryForObject("select pg_backend_pid()", int.class);
    }

    private static boolean isFree(KeyLockManager locks, LockSpec spec) {
        Optional<KeyLock> lock = locks.tryAcquire(spec.waitAtMost(Duration.ZERO));
        lock.ifPresent(KeyLock::close);
        return lock.isPresent();
    }
}
