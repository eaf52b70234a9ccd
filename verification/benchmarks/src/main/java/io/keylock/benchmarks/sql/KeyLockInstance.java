package io.keylock.benchmarks.sql;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.TransactionSection;
import io.keylock.benchmarks.load.Counters;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** KeyLock, wired by hand with its default settings. */
final class KeyLockInstance implements Instance {
    private final KeyLockManager locks;
    private final TransactionSection transactions;
    private final JdbcTemplate jdbc;

    KeyLockInstance(Product product, DataSource pool) {
        DataSource dataSource = new PinningDataSource(pool);
        locks = new DistributedKeyLockManager(product.backend(dataSource));
        transactions = new SpringTransactionSection(new JdbcTransactionManager(dataSource));
        jdbc = new JdbcTemplate(dataSource);
    }

    @Override
    public void increment(int id) {
        locks.run(Counters.KEYS.get(id), () -> transactions.run(() -> Counters.increment(jdbc, id)));
    }

    @Override
    public AutoCloseable hold(List<String> keys) {
        return locks.acquireAll(keys, WAIT);
    }
}
