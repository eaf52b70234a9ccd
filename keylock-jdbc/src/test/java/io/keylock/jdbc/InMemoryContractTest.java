package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.testkit.KeyLockContract;
import io.keylock.testkit.RunsOncePerPeriod;
import io.keylock.testkit.ServesCalls;
import io.keylock.testkit.SharesKeys;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.springframework.transaction.PlatformTransactionManager;

/** Here and not in keylock-core, which the test kit itself depends on. */
class InMemoryContractTest extends KeyLockContract implements RunsOncePerPeriod, SharesKeys, ServesCalls {
    private static HikariDataSource pool;

    @BeforeAll
    static void openPool() {
        pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:contract");
        pool.setMaximumPoolSize(10);
    }

    @AfterAll
    static void closePool() {
        pool.close();
    }

    @Override
    protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
        return new InMemoryKeyLockManager(settings);
    }

    @Override
    protected DataSource dataSource() {
        return pool;
    }

    @Override
    protected TransactionSection newTransactionSection(PlatformTransactionManager transactionManager) {
        return new SpringTransactionSection(transactionManager);
    }

    @Override
    protected void assertNothingLeftInBackend() {
        // The pool starts with its first borrower.
        if (pool.isRunning()) {
            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        }
    }
}
