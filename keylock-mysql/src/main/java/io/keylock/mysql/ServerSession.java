package io.keylock.mysql;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The session on the server that a connection leads to. Locks belong to that, and a driver can put a new one behind the
 * same connection: silently with {@code autoReconnect}, which is turned off here, or by failing over to another host.
 */
final class ServerSession {
    private final @Nullable JdbcConnection driver;
    private final @Nullable Object identity;

    ServerSession(Connection connection) throws SQLException {
        driver = connection.isWrapperFor(JdbcConnection.class) ? connection.unwrap(JdbcConnection.class) : null;
        if (driver != null) {
            driver.getPropertySet()
                    .getBooleanProperty(PropertyKey.autoReconnect)
                    .setValue(false);
            driver.getPropertySet()
                    .getBooleanProperty(PropertyKey.autoReconnectForPools)
                    .setValue(false);
        }
        identity = identity();
    }

    /** False if it may have been replaced. Only Connector/J can tell, so with another driver each commit is checked. */
    boolean isUnbroken() {
        return identity != null && identity == identity();
    }

    private @Nullable Object identity() {
        try {
            return driver == null ? null : driver.getSession().getServerSession();
        } catch (RuntimeException closed) {
            return null;
        }
    }
}
