package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.testkit.DistributedKeyLockContract;
import io.keylock.testkit.HostsCanVanish;
import io.keylock.testkit.RunsOncePerPeriod;
import io.keylock.testkit.ServesCalls;
import io.keylock.testkit.SharesKeys;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;

/** Two instances with a pool each. The first reaches the server through a proxy that can cut it off. */
class MySqlContractIT extends DistributedKeyLockContract
        implements HostsCanVanish, RunsOncePerPeriod, ServesCalls, SharesKeys.AmongInstances {
    private static final MySqlServer SERVER = MySqlServer.shared();
    private static final String SCHEMA = SERVER.newSchema();
    private static final FaultProxy LINK = FaultProxy.to(SERVER.port());
    private static final HikariDataSource HOME = pool(LINK.port());
    private static final HikariDataSource RIVAL = pool(SERVER.port());
    private static final HikariDataSource OPERATOR = pool(SERVER.port());

    private final DataSource home = new PinningDataSource(HOME);
    private final DataSource rival = new PinningDataSource(RIVAL);
    private final JdbcTemplate operator = new JdbcTemplate(OPERATOR);
    private Duration lease = Liveness.DEFAULT_LEASE;

    @BeforeAll
    static void createIntervalTable() {
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/interval/schema-mysql.sql"))
                .execute(OPERATOR);
    }

    @AfterAll
    static void closePools() {
        List.of(HOME, RIVAL, OPERATOR).forEach(HikariDataSource::close);
        LINK.close();
    }

    @Override
    protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
        return new DistributedKeyLockManager(
                MySqlLockBackend.builder(dataSource).lease(lease).build(), settings);
    }

    @Override
    protected DataSource dataSource() {
        return home;
    }

    @Override
    protected DataSource rivalDataSource() {
        return rival;
    }

    @Override
    protected TransactionSection newTransactionSection(PlatformTransactionManager transactionManager) {
        return new SpringTransactionSection(transactionManager);
    }

    @Override
    protected void loseLock(String key) {
        Long holder = connectionHolding(key);
        assertThat(holder).isNotNull();
        operator.execute("KILL CONNECTION " + holder);
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2)).until(() -> connectionHolding(key) == null);
    }

    @Override
    public Duration shortenLease() {
        lease = Duration.ofSeconds(2);
        return lease;
    }

    @Override
    public void vanish() {
        LINK.blackHole();
    }

    @Override
    protected void cutOffBackend() {
        LINK.blackHole();
        LINK.dropConnections();
    }

    @Override
    protected void restoreBackend() {
        LINK.heal();
        // A connection that the pool was opening meanwhile has lost the server's greeting.
        LINK.dropConnections();
        // The pool would lend one that was used a moment ago without testing it.
        HOME.getHikariPoolMXBean().softEvictConnections();
    }

    @Override
    protected String holderOf(String key) {
        return "connection " + connectionHolding(key) + " ";
    }

    @Override
    protected boolean locksOnTheTransactionsConnection() {
        return true;
    }

    @Override
    protected void assertNothingLeftInBackend() {
        for (HikariDataSource pool : List.of(HOME, RIVAL)) {
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
            assertNoConnectionHasALock(pool);
        }
    }

    /** Fails for good, and not with an error that is tried again, since looking also releases. */
    private static void assertNoConnectionHasALock(HikariDataSource pool) {
        List<SingleConnectionDataSource> borrowed = new ArrayList<>();
        try {
            for (int idle = pool.getHikariPoolMXBean().getIdleConnections(); idle > 0; idle--) {
                Connection connection = pool.getConnection();
                SingleConnectionDataSource one = new SingleConnectionDataSource(connection, true);
                borrowed.add(one);
                if (new JdbcTemplate(one).queryForObject("SELECT RELEASE_ALL_LOCKS()", int.class) != 0) {
                    throw new IllegalStateException("A connection went back to its pool with a lock");
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        } finally {
            borrowed.forEach(SingleConnectionDataSource::destroy);
        }
    }

    private Long connectionHolding(String key) {
        MySqlGate gate = new MySqlGate(new LockName(SCHEMA, key).toString());
        return operator.queryForObject(
                "SELECT COALESCE(" + gate.members() + ", IS_USED_LOCK(?))", Long.class, gate.name());
    }

    private static HikariDataSource pool(int port) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(SERVER.jdbcUrl(SCHEMA, port));
        config.setUsername(SERVER.username());
        config.setPassword(SERVER.password());
        config.setConnectionTimeout(5_000);
        return new HikariDataSource(config);
    }
}
