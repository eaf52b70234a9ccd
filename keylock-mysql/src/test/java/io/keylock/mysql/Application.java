package io.keylock.mysql;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.EarlierReads;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.testkit.server.MySqlServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One instance of an application, wired by hand. */
final class Application implements AutoCloseable {
    enum Access {
        JDBC,
        JPA,
        OPEN_IN_VIEW
    }

    final HikariDataSource pool = new HikariDataSource();
    final PinningDataSource dataSource = new PinningDataSource(pool);
    final JdbcTemplate jdbc = new JdbcTemplate(dataSource);
    final KeyLockManager locks;
    final TransactionSection transactions;
    final TransactionSection newTransactions;
    private final Access access;
    private final EntityManagerFactory factory;

    Application(String url, int poolSize, Access access, UnaryOperator<MySqlLockBackend.Builder> options) {
        this.access = access;
        pool.setJdbcUrl(url);
        pool.setUsername(MySqlServer.shared().username());
        pool.setPassword(MySqlServer.shared().password());
        pool.setMaximumPoolSize(poolSize);
        pool.setConnectionTimeout(5_000);
        factory = access == Access.JDBC ? null : entityManagerFactory();
        PlatformTransactionManager manager =
                factory == null ? new JdbcTransactionManager(dataSource) : new JpaTransactionManager(factory);
        transactions = new SpringTransactionSection(manager);
        newTransactions = new SpringTransactionSection(
                manager, new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
        locks = new DistributedKeyLockManager(
                options.apply(MySqlLockBackend.builder(dataSource)).build(),
                KeyLockSettings.builder().earlierReads(EarlierReads.ALLOW).build());
    }

    /** Read, then write, so that a missing lock loses updates. */
    void increment(int id) {
        if (factory == null) {
            int amount = jdbc.queryForObject("select amount from counter where id = ?", Integer.class, id);
            jdbc.update("update counter set amount = ? where id = ?", amount + 1, id);
        } else {
            SharedEntityManagerCreator.createSharedEntityManager(factory).find(Counter.class, id).amount++;
        }
    }

    void request(Runnable work) {
        if (access != Access.OPEN_IN_VIEW) {
            work.run();
            return;
        }
        try (EntityManager entityManager = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(entityManager));
            work.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    long connectionId() {
        return jdbc.queryForObject("select connection_id()", Long.class);
    }

    int borrowed() {
        return pool.getHikariPoolMXBean() == null
                ? 0
                : pool.getHikariPoolMXBean().getActiveConnections();
    }

    @Override
    public void close() {
        locks.close();
        if (factory != null) {
            factory.close();
        }
        pool.close();
    }

    private EntityManagerFactory entityManagerFactory() {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(dataSource);
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        bean.setManagedTypes(PersistenceManagedTypes.of(Counter.class.getName()));
        bean.afterPropertiesSet();
        return bean.getObject();
    }
}
