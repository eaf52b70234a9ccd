package io.keylock.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A database, H2 unless the pool is set otherwise, with counters 1 and 2, reached through JDBC or through JPA. */
final class Database implements AutoCloseable {
    enum Access {
        JDBC,
        JPA
    }

    final HikariDataSource pool = new HikariDataSource();
    final DataSource dataSource;
    final JdbcTemplate jdbc;
    final AbstractPlatformTransactionManager transactionManager;
    private final EntityManagerFactory factory;

    Database(Access access) {
        this(access, UnaryOperator.identity());
    }

    Database(Access access, UnaryOperator<DataSource> wrap) {
        this(access, wrap, pool -> pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=300"));
    }

    Database(Access access, UnaryOperator<DataSource> wrap, Consumer<HikariDataSource> configure) {
        configure.accept(pool);
        dataSource = wrap.apply(pool);
        jdbc = new JdbcTemplate(dataSource);
        jdbc.execute("create table counter (id int primary key, amount int not null); commit");
        jdbc.execute("insert into counter values (1, 0), (2, 0); commit");
        factory = access == Access.JPA ? entityManagerFactory(dataSource) : null;
        transactionManager = newTransactionManager();
    }

    AbstractPlatformTransactionManager newTransactionManager() {
        return factory == null ? new JdbcTransactionManager(dataSource) : new JpaTransactionManager(factory);
    }

    /** Under JPA the write stays pending until a flush. */
    void increment(int id) {
        if (factory == null) {
            jdbc.update("update counter set amount = amount + 1 where id = ?", id);
        } else {
            entities().find(Counter.class, id).increment();
        }
    }

    /** As another connection sees it. */
    int committed(int id) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select amount from counter where id = " + id)) {
            row.next();
            return row.getInt(1);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** Locks a row until the connection is closed. */
    Connection lockRow(int id) throws SQLException {
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("select * from counter where id = " + id + " for update");
        }
        return connection;
    }

    EntityManager entities() {
        return SharedEntityManagerCreator.createSharedEntityManager(factory);
    }

    void openInView(Runnable request) {
        try (EntityManager entityManager = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(entityManager));
            request.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    @Override
    public void close() {
        if (factory != null) {
            factory.close();
        }
        pool.close();
    }

    private static EntityManagerFactory entityManagerFactory(DataSource dataSource) {
        LocalContainerEntityManagerFactoryBean bean = new LocalContainerEntityManagerFactoryBean();
        bean.setDataSource(dataSource);
        bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        bean.setManagedTypes(PersistenceManagedTypes.of(Counter.class.getName()));
        bean.afterPropertiesSet();
        return bean.getObject();
    }
}
