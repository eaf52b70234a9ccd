package io.keylock.compatibility.libraries.pinning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.druid.pool.DruidDataSource;
import com.p6spy.engine.spy.P6DataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.dialect.Dialect;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.mysql.MySqlLockBackend;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class PoolsAndDriversIT extends PinningScenario {
    private static final Duration LONG = Duration.ofSeconds(10);

    @ParameterizedTest
    @ValueSource(strings = {"hikari", "mariadb", "dbcp2", "tomcat", "druid", "p6spy", "cursor"})
    void locksWaitsAndCommitsOnOneSession(String kind) throws SQLException {
        PinningDataSource source = new PinningDataSource(pool(kind));
        MySqlLockBackend.builder(source).build().verify();
        KeyLockManager locks = locksOn(source);
        JdbcTemplate jdbc = new JdbcTemplate(source);

        try (KeyLock held = rival.acquire(KEY, LONG)) {
            assertThat(locks.tryAcquire(KEY, Duration.ofMillis(250))).isEmpty();
        }
        new TransactionTemplate(new JdbcTransactionManager(source)).executeWithoutResult(status -> {
            locks.run(KEY, () -> jdbc.update("insert into item values (4)"));
            assertThat(isFree()).isFalse();
        });
        assertThat(observer.queryForObject("select count(*) from item", Integer.class))
                .isEqualTo(4);

        try (KeyLock held = locks.acquire(KEY, LONG)) {
            ResultSet rows = source.getConnection()
                    .prepareStatement("select id from item")
                    .executeQuery();
            rows.getStatement().getConnection().close();
            locks.ensureHeld(KEY);
            assertThat(isFree()).isFalse();
        }

        try (PinnedConnection pin = source.pin()) {
            pin.discard();
        }
        locks.run(KEY, () -> jdbc.execute("do 0"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mariadb", "dbcp2", "tomcat", "druid", "p6spy"})
    void readsTheDriversStateThroughThePool(String kind) throws SQLException {
        try (Connection connection = pool(kind).getConnection()) {
            Dialect dialect = Dialects.of(connection);
            connection.setAutoCommit(false);
            assertThat(dialect.hasUsedATable(connection)).isFalse();
            connection.createStatement().executeQuery("select id from item").close();
            assertThat(dialect.hasUsedATable(connection)).isTrue();
            assertThat(Dialects.committing(connection).isCutOff()).isFalse();
            connection.rollback();
        }
    }

    @Test
    void aConnectionThatDruidReclaimsTakesItsLockWithIt() {
        DruidDataSource pool = druid();
        pool.setRemoveAbandoned(true);
        KeyLockManager locks = locksOn(new PinningDataSource(pool));

        assertThatThrownBy(() -> locks.run(KEY, () -> {
                    pool.setRemoveAbandonedTimeoutMillis(0);
                    assertThat(pool.removeAbandoned()).isOne();
                    pool.setRemoveAbandonedTimeoutMillis(60_000);
                    rival.acquire(KEY, LONG).close();
                }))
                .isInstanceOf(KeyLockLostException.class);

        locks.run(KEY, () -> assertThat(isFree()).isFalse());
        assertThat(pool.getActiveCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hikari", "mariadb", "dbcp2", "tomcat", "druid", "p6spy"})
    void checksOtherKeysAndInnerCommitsWorkWhileAResultStreams(String kind) {
        PinningDataSource source = new PinningDataSource(pool(kind));
        KeyLockManager locks = locksOn(source);
        TransactionTemplate outer = new TransactionTemplate(new JdbcTransactionManager(source));
        TransactionTemplate inner = new TransactionTemplate(outer.getTransactionManager());
        inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        try (KeyLock held = locks.acquire(KEY, LONG);
                Stream<Integer> ids = stream(source, kind.equals("mariadb") ? 1 : Integer.MIN_VALUE)) {
            ids.forEach(id -> {
                locks.ensureHeld(KEY);
                locks.run(
                        "item:" + id,
                        () -> inner.executeWithoutResult(
                                status -> new JdbcTemplate(source).update("insert into item values (?)", id + 10)));
            });
        }

        assertThat(observer.queryForObject("select count(*) from item", Integer.class))
                .isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aStreamThatOutlivesTheCallIsReadableAndItsEndFreesTheKey(int rows) {
        PinningDataSource source = new PinningDataSource(hikari(url));
        Stream<Integer> ids;
        try (KeyLock held = locksOn(source).acquire(KEY, LONG)) {
            ids = stream(source, Integer.MIN_VALUE);
        }
        try (ids) {
            assertThat(ids.limit(rows).toList()).hasSize(rows);
        }
        assertThat(isFree()).isTrue();
    }

    @Test
    void aLossIsNoticedWhileAResultStreams() {
        PinningDataSource source = new PinningDataSource(hikari(url));
        KeyLock held = locksOn(source).acquire(KEY, LONG);
        Long session = new JdbcTemplate(source).queryForObject("select connection_id()", Long.class);
        try (Stream<Integer> ids = stream(source, Integer.MIN_VALUE)) {
            observer.execute("kill " + session);
            rival.acquire(KEY, LONG).close();
            assertThatThrownBy(held::close).isInstanceOf(KeyLockLostException.class);
        }
    }

    @Test
    void aCommitThatTheDriverRefusesForAnOpenStreamStrandsNothing() {
        HikariDataSource pool = hikari(url);
        PinningDataSource source = new PinningDataSource(pool);
        KeyLockManager locks = locksOn(source);
        TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(source));

        assertThatThrownBy(() -> transaction.execute(status -> {
                    try (KeyLock held = locks.acquire(KEY, LONG)) {
                        return stream(source, Integer.MIN_VALUE);
                    }
                }))
                .hasStackTraceContaining("Streaming result set");

        assertThat(isFree()).isTrue();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    private static Stream<Integer> stream(DataSource source, int fetchSize) {
        JdbcTemplate jdbc = new JdbcTemplate(source);
        jdbc.setFetchSize(fetchSize);
        return jdbc.queryForStream("select id from item", (row, number) -> row.getInt(1));
    }

    private DataSource pool(String kind) {
        return switch (kind) {
            case "mariadb" -> hikari(url.replace("jdbc:mysql", "jdbc:mariadb"));
            case "cursor" -> hikari(url + "&useCursorFetch=true&defaultFetchSize=100");
            case "p6spy" -> new P6DataSource(hikari(url));
            case "druid" -> druid();
            case "dbcp2" -> {
                BasicDataSource pool = closing(new BasicDataSource());
                pool.setUrl(url);
                pool.setUsername(server.username());
                pool.setPassword(server.password());
                yield pool;
            }
            case "tomcat" -> {
                var pool = new org.apache.tomcat.jdbc.pool.DataSource();
                pool.setDriverClassName("com.mysql.cj.jdbc.Driver");
                pool.setUrl(url);
                pool.setUsername(server.username());
                pool.setPassword(server.password());
                pool.setInitialSize(1);
                AutoCloseable unused = closing(pool::close);
                yield pool;
            }
            default -> hikari(url);
        };
    }
}
