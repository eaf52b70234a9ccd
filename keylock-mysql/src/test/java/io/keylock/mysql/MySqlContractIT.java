package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.testkit.KeyLockContract;
import io.keylock.testkit.server.MySqlServer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.springframework.transaction.PlatformTransactionManager;

class MySqlContractIT extends KeyLockContract {
    private static final MySqlServer SERVER = MySqlServer.shared();
    private static final String SCHEMA = SERVER.newSchema();
    private static final HikariDataSource HOME = pool();
    private static final HikariDataSource RIVAL = pool();

    private final DataSource home = new PinningDataSource(HOME);
    private final DataSource rival = new PinningDataSource(RIVAL);

    @AfterAll
    static void closePools() {
        HOME.close();
        RIVAL.close();
    }

    @Override
    protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
        return new DistributedKeyLockManager(
                MySqlLockBackend.builder(dataSource).build(), settings);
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
    protected void assertNothingLeftInBackend() {
        assertThat(HOME.getHikariPoolMXBean().getActiveConnections()).isZero();
        assertThat(RIVAL.getHikariPoolMXBean().getActiveConnections()).isZero();
    }

    private static HikariDataSource pool() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(SERVER.jdbcUrl(SCHEMA));
        config.setUsername(SERVER.username());
        config.setPassword(SERVER.password());
        return new HikariDataSource(config);
    }
}
