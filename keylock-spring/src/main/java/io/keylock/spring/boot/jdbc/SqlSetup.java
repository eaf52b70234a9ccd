package io.keylock.spring.boot.jdbc;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.session.SessionLockBackend;
import io.keylock.spring.boot.settings.Backend;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the pool of a backend that locks in a database, and stops the start of an application in which it could not work. */
abstract class SqlSetup implements SmartInitializingSingleton {
    private final Backend name;
    private final LockPool pool;

    SqlSetup(ConfigurableListableBeanFactory beans, String beanName, Backend name, @Nullable String dataSource) {
        this.name = name;
        pool = new LockPool(beans, name, dataSource);
        // So that the manager is destroyed before the pool, even when the start fails.
        beans.registerDependentBean(pool.beanName(), beanName);
    }

    abstract SessionLockBackend backend();

    final void createIntervalTableWith(Supplier<IntervalSchema> schema) {
        backend().whenIntervalTableIsMissing(script -> schema.get().create(dataSource(), script));
    }

    abstract void verify() throws SQLException;

    final DataSource dataSource() {
        return pool.pinning();
    }

    @Override
    public final void afterSingletonsInstantiated() {
        pool.requireSharedWithTransactions();
        try {
            verify();
        } catch (SQLException failure) {
            throw new KeyLockSetupException(
                    "KeyLock's " + name + " backend could not connect through the DataSource bean '" + pool.beanName()
                            + "'.",
                    "Check its URL and credentials, and that the server is up.",
                    failure);
        }
    }
}
