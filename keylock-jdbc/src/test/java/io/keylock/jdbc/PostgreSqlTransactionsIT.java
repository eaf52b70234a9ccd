package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.DistributedKeyLockManager;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.Database.Access;
import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.jdbc.transaction.CommitsInDoubt;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.spi.Grant;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockRequest;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.PostgreSqlServer;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Guards, commits, retries and snapshots on a real PostgreSQL. */
class PostgreSqlTransactionsIT extends TransactionScenario {
    private static final String KEY = "stock:1";

    private final PostgreSqlServer server = PostgreSqlServer.shared();
    private final String database = server.newDatabase();
    private final String digest = GuardName.of(database, "", KEY).substring("kg:stock:".length());
    private final long guard = PostgreSqlSession.lockNumber(digest);
    private final List<Boolean> guardedAtCheck = new ArrayList<>();

    @AutoClose("destroy")
    private final SingleConnectionDataSource session =
            new SingleConnectionDataSource(server.jdbcUrl(database), server.username(), server.password(), true);

    private final JdbcTemplate other = new JdbcTemplate(session);

    @AutoClose
    private final KeyLockManager inMemory = new InMemoryKeyLockManager();

    /** Grants every key, as a server does that has forgotten the last holder. */
    @AutoClose
    private final KeyLockManager remote = new DistributedKeyLockManager(new LockBackend() {
        @Override
        public String name() {
            return "forgetful";
        }

        @Override
        public boolean sharesKeys() {
            return true;
        }

        @Override
        public int mostPermits() {
            return 2;
        }

        @Override
        public Grant acquire(LockRequest request) {
            return new Grant() {
                @Override
                public boolean confirm() {
                    return guardedAtCheck.add(isGuarded());
                }

                @Override
                public boolean release() {
                    return true;
                }
            };
        }
    });

    @ParameterizedTest
    @CsvSource({
        "JDBC,READ_COMMITTED,true", "JDBC,REPEATABLE_READ,false", "JDBC,SERIALIZABLE,true",
        "JPA,READ_COMMITTED,false", "JPA,REPEATABLE_READ,true", "JPA,SERIALIZABLE,false"
    })
    void readsOnlyAfterTheLastHoldersCommitAndKeepsTheGuard(Access access, String level, boolean autoCommit) {
        open(access, level, autoCommit, server.port());
        other.execute("begin; select pg_advisory_xact_lock(" + guard + "); update counter set amount = 5");
        assertThatThrownBy(() -> remote.call(
                        LockSpec.of(KEY).waitAtMost(Duration.ofMillis(50)), () -> transactions.run(() -> 1)))
                .isInstanceOf(KeyLockTimeoutException.class);
        CompletableFuture<?> commit = CompletableFuture.runAsync(() -> other.execute("select pg_sleep(0.2); commit"));
        remote.run(
                KEY,
                () -> transactions.run(() -> {
                    remote.run("inner:1", () -> db.increment(1));
                    commit.join();
                    assertThat(isGuarded()).isTrue();
                    assertThat(db.jdbc.queryForObject("show tcp_user_timeout", String.class))
                            .isEqualTo("50000");
                    section(TransactionDefinition.PROPAGATION_REQUIRES_NEW).run(() -> db.jdbc.execute("select 1"));
                }));
        assertThat(db.committed(1)).isEqualTo(6);
        assertThat(guardedAtCheck).containsOnly(true);
        assertThat(isGuarded()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"READ_COMMITTED", "REPEATABLE_READ"})
    void membersShareTheirGuardAndExcludeAWritersInBothDirections(String level) {
        open(Access.JDBC, level);
        LockSpec writer = LockSpec.of(KEY).waitAtMost(Duration.ofMillis(50));
        for (LockSpec member : List.of(writer.shared(), writer.permits(2))) {
            other.execute("select pg_advisory_lock_shared(" + guard + ")");
            assertThatThrownBy(() -> remote.call(writer, () -> transactions.run(() -> 1)))
                    .isInstanceOf(KeyLockTimeoutException.class);
            boolean writerPasses = remote.call(
                    member,
                    () -> transactions.run(() -> {
                        db.increment(1);
                        other.execute("select pg_advisory_unlock_all()");
                        return other.queryForObject("select pg_try_advisory_xact_lock(" + guard + ")", boolean.class);
                    }));
            assertThat(writerPasses).isFalse();

            other.execute("select pg_advisory_lock(" + guard + ")");
            assertThatThrownBy(() -> remote.call(member, () -> transactions.run(() -> 1)))
                    .isInstanceOf(KeyLockTimeoutException.class);
            other.execute("select pg_advisory_unlock_all()");
        }
    }

    @Test
    void takesAgainAGuardThatWentWithASavepoint() {
        open(Access.JDBC, "READ_COMMITTED");
        new TransactionTemplate(db.transactionManager).executeWithoutResult(status -> {
            Object savepoint = status.createSavepoint();
            remote.run(KEY, () -> {
                status.rollbackToSavepoint(savepoint);
                assertThat(isGuarded()).isFalse();
                db.increment(1);
            });
        });
        assertThat(guardedAtCheck).last().isEqualTo(true);
    }

    @Test
    void refusesGuardsThatWouldCrowdTheLockTable() {
        open(Access.JDBC, "READ_COMMITTED");
        String count = "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()";
        assertThat(remote.call(keys(100), () -> transactions.run(() -> db.jdbc.queryForObject(count, int.class))))
                .isEqualTo(100);
        assertThatThrownBy(() -> remote.call(keys(9_900), () -> transactions.run(() -> 1)))
                .hasMessageContaining("max_locks_per_transaction");
    }

    @ParameterizedTest
    @EnumSource
    void anAbortedTransactionIsNotTakenForCommitted(Access access) {
        open(access, "READ_COMMITTED");
        AtomicInteger callbacks = new AtomicInteger();
        for (KeyLockManager manager : List.of(inMemory, remote)) {
            assertThatThrownBy(() -> manager.run(
                            KEY,
                            () -> transactions.run(() -> {
                                TransactionSynchronizationManager.registerSynchronization(
                                        new TransactionSynchronization() {
                                            @Override
                                            public void afterCommit() {
                                                callbacks.incrementAndGet();
                                            }
                                        });
                                db.jdbc.update("update counter set amount = 1");
                                assertThatThrownBy(() -> db.jdbc.execute("select 1 / 0"))
                                        .isInstanceOf(DataAccessException.class);
                                manager.run(
                                        "audit:1",
                                        () -> section(TransactionDefinition.PROPAGATION_REQUIRES_NEW)
                                                .run(() -> db.increment(2)));
                            })))
                    .hasMessageContaining("rolled back, not committed");
        }
        assertThat(callbacks).hasValue(0);
        assertThat(db.committed(1)).isZero();
        assertThat(db.committed(2)).isEqualTo(2);
        assertThat(isGuarded()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"JDBC,40001,initially deferred", "JPA,40001,initially deferred", "JDBC,40P01,''", "JPA,55P03,''"})
    void repeatsAfterAConflictAlsoAtCommit(Access access, String state, String when) {
        open(access, "SERIALIZABLE");
        other.execute("create sequence tries; create function conflict() returns trigger language plpgsql as $$ begin"
                + " if nextval('tries') = 1 then raise sqlstate '" + state + "'; end if; return null; end $$;"
                + " create constraint trigger once after update on counter " + when
                + " for each row execute function conflict()");
        transactions.withRetry(DeadlockRetry.builder().build()).run(() -> db.increment(1));
        assertThat(db.committed(1)).isEqualTo(1);
        assertThat(other.queryForObject("select last_value from tries", int.class))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void refusesASnapshotThatAnyStatementFixed(Access access) {
        open(access, "REPEATABLE_READ");
        transactions.run(() -> inMemory.run(KEY, () -> db.increment(1)));
        assertThatThrownBy(() -> transactions.run(() -> {
                    db.jdbc.execute("select 1");
                    inMemory.run(KEY, () -> db.increment(1));
                }))
                .hasMessageContaining("after data has been read");
        assertThat(db.committed(1)).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"READ_COMMITTED,true", "REPEATABLE_READ,false"})
    void refreshesEntitiesThatWereLoadedBeforeTheKey(String level, boolean autoCommit) {
        open(Access.JPA, level, autoCommit, server.port());
        db.openInView(() -> {
            db.entities().find(Counter.class, 1);
            db.entities().find(Counter.class, 2);
            other.update("update counter set amount = 5");
            remote.run(KEY, () -> transactions.run(() -> db.increment(1)));
        });
        assertThat(db.committed(1)).isEqualTo(6);
    }

    @Test
    void keepsTheKeyUntilAnUnansweredCommitIsSettled() throws Exception {
        try (FaultProxy proxy = FaultProxy.to(server.port())) {
            open(Access.JDBC, "READ_COMMITTED", true, proxy.port());
            other.execute("create function slow() returns trigger language plpgsql as $$ begin perform pg_sleep(1.5);"
                    + " return null; end $$; create constraint trigger slow after update on counter initially deferred"
                    + " for each row execute function slow()");
            assertThatThrownBy(() -> inMemory.run(
                            KEY,
                            () -> transactions.run(() -> {
                                db.increment(1);
                                db.jdbc.execute((Connection connection) -> {
                                    connection.setNetworkTimeout(Runnable::run, 200);
                                    return null;
                                });
                            })))
                    .isInstanceOf(RuntimeException.class);
            CompletableFuture<?> doubt = CommitsInDoubt.ofThisThread();
            assertThat(doubt).isNotNull();
            assertThat(CompletableFuture.supplyAsync(() -> {
                                try (KeyLock next = inMemory.acquire(LockSpec.of(KEY))) {
                                    return db.committed(1);
                                }
                            })
                            .get(20, TimeUnit.SECONDS))
                    .isEqualTo(1);
        }
    }

    @Test
    void aReadOnlyTransactionOnlyPassesTheGuardAlsoOnAStandby() {
        open(Access.JDBC, "REPEATABLE_READ");
        DefaultTransactionDefinition readOnly = new DefaultTransactionDefinition();
        readOnly.setReadOnly(true);
        SpringTransactionSection reads = new SpringTransactionSection(db.transactionManager, readOnly);
        other.execute("begin; select pg_advisory_xact_lock(" + guard + "); update counter set amount = 5");
        CompletableFuture<?> commit = CompletableFuture.runAsync(() -> other.execute("select pg_sleep(0.2); commit"));
        remote.run(
                KEY,
                () -> reads.run(() -> {
                    assertThat(db.jdbc.queryForObject("select max(amount) from counter", int.class))
                            .isEqualTo(5);
                    commit.join();
                    assertThat(isGuarded()).isFalse();
                }));
        try (PostgreSqlServer standby = PostgreSqlServer.startStandby()) {
            DriverManagerDataSource replica =
                    new DriverManagerDataSource(standby.jdbcUrl("postgres"), standby.username(), standby.password());
            SpringTransactionSection there =
                    new SpringTransactionSection(new JdbcTransactionManager(replica), readOnly);
            assertThat(remote.call(
                            LockSpec.of(KEY),
                            () -> there.run(() -> new JdbcTemplate(replica)
                                    .queryForObject("select pg_is_in_recovery()", boolean.class))))
                    .isTrue();
        }
    }

    @Test
    void aClaimFixesTheSnapshotAndDoesNotSurviveASwallowedFailure() {
        open(Access.JDBC, "REPEATABLE_READ");
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/idempotent/schema-postgresql.sql"))
                .execute(session);
        IdempotentSection once =
                IdempotentSection.builder(db.dataSource, db.transactionManager).build();
        assertThatThrownBy(() -> once.run("pay:1", "f", () -> inMemory.run(KEY, () -> db.increment(1))))
                .hasMessageContaining("after data has been read");
        assertThatThrownBy(() -> once.run("pay:1", "f", () -> {
                    assertThatThrownBy(() -> db.jdbc.execute("select 1 / 0")).isInstanceOf(DataAccessException.class);
                }))
                .isInstanceOf(DataAccessException.class);
        inMemory.run(KEY, () -> once.run("pay:1", "f", () -> db.increment(1)));
        assertThat(db.committed(1)).isEqualTo(1);
    }

    private static LockSpec keys(int count) {
        return LockSpec.ofAll(
                IntStream.range(0, count).mapToObj(i -> "many:" + i).toList());
    }

    private boolean isGuarded() {
        return !other.queryForObject("select pg_try_advisory_xact_lock(?)", boolean.class, guard);
    }

    private void open(Access access, String level) {
        open(access, level, true, server.port());
    }

    private void open(Access access, String level, boolean autoCommit, int port) {
        open(new Database(access, UnaryOperator.identity(), pool -> {
            pool.setJdbcUrl(server.jdbcUrl(database, port));
            pool.setUsername(server.username());
            pool.setPassword(server.password());
            pool.setTransactionIsolation("TRANSACTION_" + level);
            pool.setAutoCommit(autoCommit);
            pool.setMinimumIdle(0);
        }));
    }
}
