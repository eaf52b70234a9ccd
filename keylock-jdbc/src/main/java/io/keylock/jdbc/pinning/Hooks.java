package io.keylock.jdbc.pinning;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The few calls that a {@linkplain Forwarders forwarder} does not just pass to its target. {@link ForwarderClass} calls
 * these methods by name.
 */
interface Hooks {
    /** Whether {@link #beforeExecute} precedes the method. */
    static boolean executes(Method method) {
        return method.getName().startsWith("execute");
    }

    /** Throws to refuse the statement. */
    void beforeExecute() throws SQLException;

    /** What the caller gets for a result set that the target has returned. */
    @Nullable
    ResultSet adopt(Object forwarder, @Nullable ResultSet result);

    // Each of the others answers the JDBC method of its name.

    Connection getConnection(Object forwarder);

    @Nullable
    Statement getStatement(Object forwarder) throws SQLException;

    boolean next(Object forwarder) throws SQLException;

    Object unwrap(Object forwarder, Class<?> type) throws SQLException;

    void close(Object forwarder) throws SQLException;
}
