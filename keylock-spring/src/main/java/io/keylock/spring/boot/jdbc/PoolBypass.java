package io.keylock.spring.boot.jdbc;

import io.keylock.KeyLockManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.util.ClassUtils;

/** Reaches the database that holds the locks without its pool, by the pool's own settings. */
public final class PoolBypass {
    private static final int TIMEOUT_SECONDS = 3;
    private static final int MYSQL_TOO_MANY_CONNECTIONS = 1040;
    private static final String POSTGRESQL_TOO_MANY_CONNECTIONS = "53300";

    private final DataSource pool;
    private final boolean postgreSql;

    private PoolBypass(DataSource pool, boolean postgreSql) {
        this.pool = pool;
        this.postgreSql = postgreSql;
    }

    /** Null if the manager does not lock in a database, or it is not known through which pool. */
    public static @Nullable PoolBypass of(KeyLockManager manager, ListableBeanFactory beans) {
        boolean postgreSql = manager.backendName().equals("postgresql");
        if (!(postgreSql || manager.backendName().equals("mysql"))
                || !ClassUtils.isPresent(
                        "org.springframework.boot.jdbc.DataSourceBuilder", PoolBypass.class.getClassLoader())) {
            return null;
        }
        SqlSetup setup = beans.getBeanProvider(SqlSetup.class).getIfUnique();
        DataSource source = setup != null
                ? setup.dataSource()
                : beans.getBeanProvider(DataSource.class).getIfUnique();
        List<DataSource> pools = DataSources.leaves(source).toList();
        return pools.size() == 1 ? new PoolBypass(DataSources.poolBehind(pools.get(0)), postgreSql) : null;
    }

    /** Whether HikariCP, DBCP or Tomcat's pool gave up waiting for a connection. */
    public static boolean isPoolTimeout(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLTransientConnectionException
                    || cause instanceof NoSuchElementException
                    || cause.getClass().getSimpleName().equals("PoolExhaustedException")) {
                return true;
            }
        }
        return false;
    }

    /** Returns if the server takes a connection, or says that it has no room for one more. */
    public void connect() throws SQLException {
        SimpleDriverDataSource direct = DataSourceBuilder.derivedFrom(pool)
                .type(SimpleDriverDataSource.class)
                .build();
        direct.setConnectionProperties(driverProperties());
        try {
            direct.getConnection().close();
        } catch (SQLException refused) {
            if (refused.getErrorCode() != MYSQL_TOO_MANY_CONNECTIONS
                    && !POSTGRESQL_TOO_MANY_CONNECTIONS.equals(refused.getSQLState())) {
                throw refused;
            }
        }
    }

    private Properties driverProperties() {
        Properties all = new Properties();
        BeanWrapper settings = PropertyAccessorFactory.forBeanPropertyAccess(pool);
        for (String name : List.of("dataSourceProperties", "dbProperties")) {
            if (settings.isReadableProperty(name) && settings.getPropertyValue(name) instanceof Properties own) {
                all.putAll(own);
            }
        }
        String timeout = Integer.toString(postgreSql ? TIMEOUT_SECONDS : TIMEOUT_SECONDS * 1_000);
        all.setProperty("connectTimeout", timeout);
        all.setProperty("socketTimeout", timeout);
        return all;
    }
}
