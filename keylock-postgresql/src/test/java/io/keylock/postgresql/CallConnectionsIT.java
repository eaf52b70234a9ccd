package io.keylock.postgresql;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import io.keylock.testkit.server.PostgreSqlServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.JdbcTemplate;

/** The connections that asynchronous calls keep: two of a pool of four. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CallConnectionsIT {
    private static final PostgreSqlServer SERVER = PostgreSqlServer.shared();
    private static final String DATABASE = SERVER.newDatabase();

    private final HikariDataSource pool = Scenario.pool(SERVER.jdbcUrl(DATABASE, SERVER.port()));
    private final PinningDataSource dataSource = new PinningDataSource(pool);
    private final KeyLockManager locks = new DistributedKeyLockManager(
            PostgreSqlLockBackend.builder(dataSource).build());
    private final CompletableFuture<Integer> work = new CompletableFuture<>();

    CallConnectionsIT() {
        pool.setMaximumPoolSize(4);
    }

    @AfterEach
    void close() {
        work.complete(0);
        locks.close();
        pool.close();
    }

    @Test
    void callsKeepHalfThePoolAndTheNextOneWaits() {
        hold(LockSpec.ofAll(List.of("a", "b", "c")));
        hold(LockSpec.of("d"));
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(2);
        CompletableFuture<Integer> patient = call(LockSpec.of("e"));
        assertThatThrownBy(call(LockSpec.of("f").waitAtMost(Duration.ofMillis(400)))::join)
                .hasCauseInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("'f': all 2 connections for asynchronous calls are in use")
                .hasMessageContaining("keylock.postgresql.call-connections");
        assertThat(patient).isNotDone();
        work.complete(0);
        assertThat(patient.join()).isEqualTo(1);
        await().until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 0);
    }

    @Test
    void anInnerCallPassesTheBoundAndThoseWhoWaitForIt() {
        KeyLock outer = hold(LockSpec.of("a"));
        hold(LockSpec.of("b"));
        CompletableFuture<Integer> outside = call(LockSpec.of("c").waitAtMost(Duration.ofSeconds(20)));
        await().until(dataSource.callPins()::anyoneWaits);
        assertThat(call(LockSpec.of("c").within(outer)).join()).isEqualTo(1);
        work.complete(0);
        assertThat(outside.join()).isEqualTo(1);
    }

    @Test
    void thoseWhoWaitForAConnectionLeaveAnInnerCallItsTurn() {
        KeyLock outer = hold(LockSpec.of("a"));
        hold(LockSpec.of("b"));
        List<CompletableFuture<Integer>> outside = IntStream.range(0, 8)
                .mapToObj(i -> call(LockSpec.of("outside:" + i).waitAtMost(Duration.ofSeconds(20))))
                .toList();
        CompletableFuture<Integer> inner;
        try (KeyLockManager rival = new DistributedKeyLockManager(
                PostgreSqlLockBackend.builder(dataSource).build())) {
            inner = rival.call(LockSpec.of("c"), () -> {
                        await().during(Duration.ofMillis(400))
                                .until(() -> outside.stream().noneMatch(CompletableFuture::isDone));
                        CompletableFuture<Integer> waiting =
                                call(LockSpec.of("c").within(outer).waitAtMost(Duration.ofSeconds(5)));
                        await().during(Duration.ofMillis(200)).until(() -> !waiting.isDone());
                        return List.of(waiting);
                    })
                    .get(0);
        }
        assertThat(inner.join()).isEqualTo(1);
        work.complete(0);
        outside.forEach(each -> assertThat(each.join()).isEqualTo(1));
    }

    @Test
    void aLostLockFailsTheCall() {
        CompletableFuture<Integer> call = locks.callAsync(LockSpec.of("a"), lock -> {
            new JdbcTemplate(dataSource)
                    .execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'"
                            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())");
            return completedFuture(1);
        });
        assertThatThrownBy(call::join).hasCauseInstanceOf(KeyLockLostException.class);
        hold(LockSpec.of("a"));
        hold(LockSpec.of("b"));
    }

    @Test
    void aPoolOfOneAndATransactionPoolerAreRefused() {
        try (KeyLockManager pooled = new DistributedKeyLockManager(PostgreSqlLockBackend.builder(dataSource)
                .pooler(Pooler.TRANSACTION)
                .build())) {
            assertThatThrownBy(() ->
                            pooled.callAsync(LockSpec.of("a"), lock -> work).join())
                    .isInstanceOf(KeyLockSetupException.class)
                    .hasMessageContaining("pooler=transaction");
        }
        pool.setMaximumPoolSize(1);
        assertThatThrownBy(() -> call(LockSpec.of("a")).join())
                .isInstanceOf(KeyLockSetupException.class)
                .hasMessageContaining("a pool of 1");
    }

    private CompletableFuture<Integer> call(LockSpec spec) {
        return locks.callAsync(spec, lock -> completedFuture(1));
    }

    private KeyLock hold(LockSpec spec) {
        CompletableFuture<KeyLock> inside = new CompletableFuture<>();
        CompletableFuture<Integer> call = locks.callAsync(spec, lock -> {
            inside.complete(lock);
            return work;
        });
        return (KeyLock) CompletableFuture.anyOf(inside, call).join();
    }
}
