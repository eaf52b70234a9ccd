package io.keylock.benchmarks.sql;

import io.keylock.benchmarks.load.Counters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.integration.jdbc.lock.DefaultLockRepository;
import org.springframework.integration.jdbc.lock.JdbcLockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A {@link Lock} for each key, around a plain Spring transaction. */
final class RegistryInstance implements Instance {
    private final Function<String, Lock> locks;
    private final TransactionTemplate transactions;
    private final JdbcTemplate jdbc;

    private RegistryInstance(DataSource pool, Function<String, Lock> locks) {
        this.locks = locks;
        this.transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
        this.jdbc = new JdbcTemplate(pool);
    }

    /** Spring Integration's registry, with its default settings. */
    static Instance jdbc(DataSource pool) {
        DefaultLockRepository repository = new DefaultLockRepository(pool);
        repository.setTransactionManager(new JdbcTransactionManager(pool));
        repository.afterPropertiesSet();
        repository.afterSingletonsInstantiated();
        return new RegistryInstance(pool, new JdbcLockRegistry(repository)::obtain);
    }

    /** A {@link ReentrantLock} for each key. */
    static Instance local(DataSource pool) {
        Map<String, Lock> locks = new ConcurrentHashMap<>();
        return new RegistryInstance(pool, key -> locks.computeIfAbsent(key, absent -> new ReentrantLock()));
    }

    @Override
    public void increment(int id) throws InterruptedException, TimeoutException {
        Lock lock = take(Counters.KEYS.get(id));
        try {
            transactions.executeWithoutResult(status -> Counters.increment(jdbc, id));
        } finally {
            lock.unlock();
        }
    }

    @Override
    public AutoCloseable hold(List<String> keys) throws InterruptedException, TimeoutException {
        List<Lock> held = new ArrayList<>();
        for (String key : keys) {
            held.add(take(key));
        }
        return () -> held.forEach(Lock::unlock);
    }

    private Lock take(String key) throws InterruptedException, TimeoutException {
        Lock lock = locks.apply(key);
        if (!lock.tryLock(WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new TimeoutException(key + " stayed busy");
        }
        return lock;
    }
}
