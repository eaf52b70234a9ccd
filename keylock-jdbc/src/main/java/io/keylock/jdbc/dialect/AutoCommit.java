package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** Turns autocommit on for KeyLock's own statements. */
public final class AutoCommit {
    private AutoCommit() {}

    /** Commits each of the work's statements at once. The connection must have no transaction on the server. */
    public static <T> T during(Connection connection, Silence.Work<T> work) throws SQLException {
        if (connection.getAutoCommit()) {
            return work.run();
        }
        connection.setAutoCommit(true);
        try {
            return work.run();
        } finally {
            if (!connection.isClosed()) {
                connection.setAutoCommit(false);
            }
        }
    }
}
