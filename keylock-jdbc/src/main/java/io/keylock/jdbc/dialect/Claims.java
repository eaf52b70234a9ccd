package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** How a database inserts an idempotency claim, whose key another transaction may have inserted first. */
public interface Claims {
    /** What a failed statement on the table of claims means. */
    enum Failure {
        /** The key has a row, which is yet to be locked. */
        DUPLICATE,
        /** The database's own short wait for the row has ended. */
        STILL_LOCKED,
        OUT_OF_TIME,
        DEADLOCK,
        /** By an operator, or by a driver whose time is up. */
        STOPPED,
        NO_TABLE,
        OTHER
    }

    /** A bound on how long a statement blocks, in force until it is closed. */
    interface Limit extends AutoCloseable {
        Limit NONE = () -> {};

        /** After a failed insert, makes the transaction usable. True if that has also rid it of its snapshot. */
        default boolean recover() throws SQLException {
            return false;
        }

        @Override
        void close() throws SQLException;
    }

    /** The name of the script that creates the table. */
    String script();

    /** What follows the {@code INSERT}'s values. */
    String onDuplicate();

    /**
     * Whether the insert goes by the transaction's snapshot, which it starts. It then counts 1 exactly for a new row, and
     * fails for a row that a plain read would miss.
     */
    default boolean usesTheSnapshot() {
        return false;
    }

    /** Bounds the insert's wait for another transaction's row, by a deadline of {@link System#nanoTime}. */
    Limit limit(Connection connection, Statement insert, long deadline) throws SQLException;

    /** Reads the database's error code. */
    Failure meaningOf(SQLException failure);
}
