package io.keylock.jdbc.session;

import io.keylock.jdbc.pinning.PinnedConnection;
import java.sql.SQLException;

/** One database's part in the table of intervals. Each statement is a transaction of its own, and is bounded. */
public interface IntervalSql {
    /** The table's own name. */
    String TABLE = "keylock_interval";

    /** The table, as that connection must name it. */
    default String table(PinnedConnection pin) {
        return TABLE;
    }

    /** An expression for the server's clock in milliseconds since 1970, whatever the session's time zone. */
    String now();

    /** An aggregate that joins {@code key_digest} with commas. */
    String joinedDigests();

    /** Inserts a digest and a time, unless the digest has a row. */
    String insertIfAbsent(String table);

    /** Whether a statement can be committed on the connection, and leave the application's transaction as it was. */
    boolean canCommitOn(PinnedConnection pin) throws SQLException;

    /** Runs a query, and returns its value or an empty text. */
    String select(Exchange exchange, String query, Object... parameters) throws SQLException;

    /** Commits a change, and tells whether it met a row. */
    boolean change(Exchange exchange, String statement, Object... parameters) throws SQLException;
}
