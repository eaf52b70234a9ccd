package io.keylock.postgresql;

import static io.keylock.postgresql.Scenario.DATABASE;
import static io.keylock.postgresql.Scenario.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.testkit.DistributedKeyLockContract;
import io.keylock.testkit.RunsOncePerPeriod;
import io.keylock.testkit.ServesCalls;
import io.keylock.testkit.SharesKeys;
import io.keylock.testkit.server.FaultProxy;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Two instances with a pool each. The first reaches the server through a proxy that can cut it off. That cannot play a
 * vanished host, since its operating system answers the server's keep-alives.
 */
class PostgreSqlContractIT extends DistributedKeyLockContract
        implements RunsOncePerPeriod, ServesCalls, SharesKeys.AmongInstances {
    private static FaultProxy link;
    private static HikariDataSource homePool;
    private static HikariDataSource rivalPool;
    private static HikariDataSource operatorPool;
    private static DataSource home;
    private static DataSource rival;

    private final JdbcTemplate operator = new JdbcTemplate(operatorPool);

    @BeforeAll
    static void openPools() {
        link = FaultProxy.to(SERVER.port());
        homePool = pool(link.port());
        rivalPool = pool(SERVER.port());
        operatorPool = pool(SERVER.port());
        home = new PinningDataSource(homePool);
        rival = new PinningDataSource(rivalPool);
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/interval/schema-postgresql.sql"))
                .execute(operatorPool);
    }

    @AfterAll
    static void closePools() {
        List.of(homePool, rivalPool, operatorPool).forEach(HikariDataSource::close);
        link.close();
    }

    @Override
    protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
        return new DistributedKeyLockManager(
                PostgreSqlLockBackend.builder(dataSource).build(), settings);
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
        operator.execute("select pg_terminate_backend(" + holders(key).get(0) + ")");
        Scenario.until(() -> holders(key).isEmpty());
    }

    @Override
    protected void cutOffBackend() {
        link.blackHole();
        link.dropConnections();
    }

    @Override
    protected void restoreBackend() {
        link.heal();
        link.dropConnections();
        homePool.getHikariPoolMXBean().softEvictConnections();
    }

    @Override
    protected String holderOf(String key) {
        return "pid " + holders(key).get(0) + " ";
    }

    @Override
    protected boolean locksOnTheTransactionsConnection() {
        return true;
    }

    @Override
    protected void assertNothingLeftInBackend() {
        assertThat(homePool.getHikariPoolMXBean().getActiveConnections()).isZero();
        assertThat(rivalPool.getHikariPoolMXBean().getActiveConnections()).isZero();
        assertThat(operator.queryForList("select pid from pg_locks where locktype = 'advisory'"))
                .isEmpty();
    }

    private List<Integer> holders(String key) {
        return operator.queryForList(
                "select pid from pg_locks where locktype = 'advisory' and granted and ((classid::bigint << 32) | objid::bigint) = ?",
                Integer.class,
                Scenario.lockOf(key).number());
    }

    private static HikariDataSource pool(int port) {
        HikariDataSource settings = Scenario.pool(SERVER.jdbcUrl(DATABASE, port));
        settings.setMinimumIdle(1);
        return new HikariDataSource(settings);
    }
}
