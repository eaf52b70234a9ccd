package io.keylock.postgresql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.PostgreSqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Where PostgreSQL's sessions, transactions and lock table could spoil a lock, or a lock them. */
class SessionIT extends Scenario {
    @ParameterizedTest
    @CsvSource({
        "REPEATABLE_READ, true, jdbc",
        "REPEATABLE_READ, false, jpa",
        "SERIALIZABLE, true, no autocommit",
        "SERIALIZABLE, false, jdbc"
    })
    void theSnapshotComesAfterTheLock(String level, boolean keyFirst, String access) throws Exception {
        assertIncrementsAreExact(URL, Pooler.NONE, level, keyFirst, access);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "&preferQueryMode=simple",
                "&autosave=always&cleanupSavepoints=true",
                "&defaultRowFetchSize=1"
            })
    void aWaitThatRunsOutLeavesTheTransactionAndTheLogAlone(String option) {
        Application application = application(URL + option, Pooler.NONE);
        holdOutside(lockOf(KEY).number());
        int pid = observer.queryForObject("select pg_backend_pid()", int.class);
        int logged = SERVER.log().length();
        Runnable timesOut = () -> {
            assertThatThrownBy(() -> application.locks.acquire(KEY, Duration.ofMillis(300)))
                    .isInstanceOf(KeyLockTimeoutException.class)
                    .hasMessageContaining("pid " + pid + " (application 'the observer'");
            assertThat(application.show("lock_timeout")).isEqualTo("7s");
            assertThat(application.show("statement_timeout")).isEqualTo("200ms");
        };
        application.jdbc.execute("set lock_timeout = '7s'; set statement_timeout = '200ms'");

        timesOut.run();
        application.inTransaction(() -> {
            application.increment();
            timesOut.run();
            assertThat(locks(true)).isOne();
            application
                    .locks
                    .acquireAll(List.of(OTHER_KEY, "order:3", "order:4"), LONG)
                    .close();
        });

        assertThat(committed()).isOne();
        assertThat(SERVER.log().substring(logged)).doesNotContain("ERROR", "WARNING");
    }

    @Test
    void anInterruptedWaitLeavesTheTransactionAndTheLogAlone() throws Exception {
        Application application = application();
        holdOutside(lockOf(KEY).number());
        int logged = SERVER.log().length();
        FutureTask<Void> call = new FutureTask<>(
                () -> application.inTransaction(() -> {
                    application.increment();
                    assertThatThrownBy(() -> application.locks.acquire(KEY, LONG))
                            .isInstanceOf(KeyLockException.class);
                    assertThat(Thread.interrupted()).isTrue();
                }),
                null);
        Thread caller = new Thread(call);
        caller.start();
        until(() -> locks(false) == 1);

        caller.interrupt();

        call.get(30, SECONDS);
        assertThat(committed()).isOne();
        assertThat(locks(false)).isZero();
        assertThat(SERVER.log().substring(logged)).doesNotContain("ERROR");
    }

    @Test
    void aReleaseAtTheDeadlineStrandsNoLock() throws Exception {
        Application application = application();
        for (int round = 0; round < 100; round++) {
            holdOutside(lockOf(KEY).number());
            Future<?> call = threads.submit(() ->
                    application.locks.tryAcquire(KEY, Duration.ofMillis(5)).ifPresent(KeyLock::close));
            LockSupport.parkNanos(4_000_000 + round * 30_000L);
            observer.execute("select pg_advisory_unlock_all()");
            call.get(30, SECONDS);
            assertThat(locks(true)).isZero();
        }
    }

    @Test
    void aBodyThatBreaksItsTransactionGetsItsOwnException() {
        Application application = application();
        Runnable breaks = () -> application.jdbc.update("insert into counter values (0, 0)");

        assertThatThrownBy(() -> application.inTransaction(() -> application.locks.run(KEY, breaks)))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasNoSuppressedExceptions();
        assertThatThrownBy(() -> application.locks.run(KEY, () -> application.inTransaction(breaks)))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasNoSuppressedExceptions();
    }

    @Test
    void aKeyReleasedInAnAbortedTransactionIsFreedByTheRollback() throws SQLException {
        Application application = application();
        KeyLock lock = application.locks.acquire(KEY, LONG);
        try (Connection connection = application.dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            assertThatThrownBy(() -> statement.execute("select 1 / 0")).isInstanceOf(SQLException.class);
            application.locks.ensureHeld(KEY);

            lock.close();
            connection.rollback();

            assertThat(locks(true)).isZero();
            assertThat(statement.execute("select 1")).isTrue();
        }
    }

    @Test
    void aKeyIsRefusedInAnAbortedTransaction() {
        Application application = application();
        application.transactions.executeWithoutResult(status -> {
            assertThatThrownBy(() -> application.jdbc.execute("select 1 / 0")).isInstanceOf(RuntimeException.class);
            assertThatThrownBy(() -> application.locks.acquire(KEY, LONG)).hasStackTraceContaining("Roll it back");
            status.setRollbackOnly();
        });
    }

    @Test
    void aLockThatTheApplicationUnlockedIsLost() {
        Application application = application();
        KeyLock lock = application.locks.acquire(KEY, LONG);
        application.jdbc.execute("select pg_advisory_unlock_all()");

        assertThatThrownBy(() -> application.locks.ensureHeld(KEY)).isInstanceOf(KeyLockLostException.class);
        assertThatThrownBy(lock::close).isInstanceOf(KeyLockLostException.class);
    }

    @Test
    void aCommitGuardKeepsTheNextHolderOut() {
        Application application = application();
        holdOutside(lockOf(OTHER_KEY).guard());

        assertThatThrownBy(() -> application.locks.acquireAll(List.of(KEY, OTHER_KEY), Duration.ofMillis(200)))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("commit guard");
        assertThat(locks(true)).isOne();
    }

    /** Its manager has no listener, so KeyLock cannot tell that it commits on the lock's connection, and guards it. */
    @Test
    void aTransactionThatOutlivesItsLockKeepsTheNextHolderOut() {
        Application application = application();
        application.transactions.setTransactionManager(new JdbcTransactionManager(application.dataSource));
        Application rival = application();

        assertThatThrownBy(() -> application.inTransaction(() -> application.locks.run(KEY, () -> {
                    application.increment();
                    application.jdbc.execute("select pg_advisory_unlock_all()");
                    assertThat(threads.submit(() -> rival.locks
                                    .acquire(KEY, Duration.ofMillis(200))
                                    .close()))
                            .failsWithin(LONG)
                            .withThrowableThat()
                            .withMessageContaining("commit guard");
                })))
                .isInstanceOf(KeyLockLostException.class);

        assertThat(committed()).isZero();
    }

    @Test
    void keepAlivesOutlastARollback() {
        Application application = application();
        application.transactions.executeWithoutResult(status -> {
            application.increment();
            application.locks.run(
                    KEY,
                    () -> assertThat(application.show("tcp_keepalives_idle")).isEqualTo("25"));
            status.setRollbackOnly();
        });

        application.locks.run(
                KEY,
                () -> assertThat(List.of(
                                "tcp_keepalives_idle",
                                "tcp_keepalives_interval",
                                "tcp_keepalives_count",
                                "tcp_user_timeout",
                                "client_connection_check_interval"))
                        .map(application::show)
                        .containsExactly("25", "5", "5", "50000", "1s"));
    }

    @Test
    void aSilentServerEndsTheCall() {
        try (FaultProxy link = FaultProxy.to(SERVER.port())) {
            Application application = application(SERVER.jdbcUrl(DATABASE, link.port()), Pooler.NONE);
            KeyLock held = application.locks.acquire(KEY, LONG);
            link.blackHole();

            assertThatThrownBy(() -> application.locks.tryAcquire(OTHER_KEY, Duration.ZERO))
                    .isInstanceOf(KeyLockUnavailableException.class)
                    .hasStackTraceContaining("did not answer");
            assertThatThrownBy(held::close).isInstanceOf(KeyLockLostException.class);
        }
    }

    @Test
    void aCycleAmongInstancesEndsForOneAndSparesItsTransaction() throws Exception {
        CyclicBarrier bothHold = new CyclicBarrier(2);
        List<Future<Boolean>> victims = new ArrayList<>();
        for (List<String> keys : List.of(List.of(KEY, OTHER_KEY), List.of(OTHER_KEY, KEY))) {
            Application application = application();
            victims.add(threads.submit(() -> {
                try (KeyLock first = application.locks.acquire(keys.get(0), LONG)) {
                    bothHold.await(30, SECONDS);
                    return application.transactions.execute(status -> {
                        application.show("lock_timeout");
                        try (KeyLock second = application.locks.acquire(keys.get(1), LONG)) {
                            return false;
                        } catch (KeyLockDeadlockException cycle) {
                            application.increment();
                            return true;
                        }
                    });
                }
            }));
        }

        assertThat(victims.get(0).get(30, SECONDS)).isNotEqualTo(victims.get(1).get(30, SECONDS));
        assertThat(committed()).isOne();
    }

    /** As behind a pooler, the session's id is not the one given at login. */
    @Test
    void aPoolerIsRefusedUntilItsModeIsNamed() {
        observer.execute("create schema pooled; create function pooled.pg_backend_pid() returns int return -1");
        String url = URL + "&currentSchema=pooled,pg_catalog";

        assertThatThrownBy(() -> application(url, Pooler.NONE).locks.acquire(KEY, LONG))
                .hasMessageContaining("keylock.postgresql.pooler=transaction");
        application(url, Pooler.SESSION)
                .locks
                .run(KEY, () -> assertThat(locks(true)).isOne());
    }

    @Test
    void aFreeKeyCostsTwoPlainStatements() throws Exception {
        Application application = application();
        application.locks.acquire(KEY, LONG).close();
        application.jdbc.execute("set log_statement = 'all'");
        int logged = SERVER.log().length();

        application.locks.acquire(KEY, LONG).close();

        assertThat(SERVER.log().substring(logged).lines().filter(line -> line.matches(".*LOG: +execute .*: \\S.*")))
                .hasSize(2)
                .allMatch(line -> line.contains("advisory") && !line.contains("pg_locks"));
    }

    @Test
    void aStandbyIsRefused() {
        try (PostgreSqlServer standby = PostgreSqlServer.startStandby()) {
            Application application = new Application(
                    standby.jdbcUrl("postgres"), Pooler.NONE, pool -> pool.setPassword(standby.password()));

            assertThatThrownBy(application.backend::verify).hasMessageContaining("standby");
            assertThatThrownBy(() -> application.locks.acquire(KEY, LONG))
                    .isInstanceOf(KeyLockUnavailableException.class)
                    .hasStackTraceContaining("standby");
        }
    }

    @Test
    void theLocksOfAllSessionsCountTowardsTheServersTable() {
        Application application = application();
        int most = mostLocks();
        observer.execute("select count(pg_advisory_lock(k)) from generate_series(1, " + (most - 150) + ") k");

        application.locks.acquireAll(keys(100), LONG).close();
        assertThatThrownBy(() -> application.locks.acquireAll(keys(300), LONG))
                .isInstanceOf(KeyLockUnavailableException.class)
                .hasStackTraceContaining("max_locks_per_transaction");

        assertThat(locks(true)).isEqualTo(most - 150);
        application.locks.acquire(KEY, LONG).close();
    }

    /** They have a table of their own. */
    @Test
    void predicateLocksDoNotCount() {
        Application application = application();
        observer.execute(
                "create table wide with (fillfactor = 10) as select repeat('x', 900) from generate_series(1, 30)");
        observer.execute("select count(pg_advisory_lock(k)) from generate_series(1, " + (mostLocks() - 50) + ") k");
        observer.execute(
                "begin isolation level serializable; set local enable_seqscan = off;"
                        + " select * from wide where ctid = any (array(select format('(%s,1)', p)::tid from generate_series(0, 29) p))");
        try {
            assertThat(observer.queryForObject("select count(*) from pg_locks where mode = 'SIReadLock'", int.class))
                    .isGreaterThanOrEqualTo(30);

            application.locks.acquireAll(keys(40), LONG).close();
        } finally {
            observer.execute("rollback");
        }
    }

    private static List<String> keys(int count) {
        return IntStream.range(0, count).mapToObj(number -> "item:" + number).toList();
    }
}
