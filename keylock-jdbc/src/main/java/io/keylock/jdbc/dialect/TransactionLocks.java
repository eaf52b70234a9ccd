package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Locks that end with their transaction, or with a rollback to an earlier savepoint. Nothing here waits. */
public interface TransactionLocks {
    /** When a transaction asks for its locks. */
    enum Moment {
        /** Before the body. A snapshot that asking would fix is given up, with the locks. */
        EARLY,
        /** Just before the application's first statement. */
        FIRST_USE,
        /** Just before the last check and the commit. */
        COMMIT
    }

    /** What has become of the locks that were not busy. */
    enum Outcome {
        /** They last as long as the transaction. */
        HELD,
        /** They are held, but a savepoint may be older. */
        HELD_FOR_NOW,
        /** They were free, and are to be taken at {@link Moment#FIRST_USE}. */
        LEFT_TO_FIRST_USE,
        /** They were free, and are to be taken at {@link Moment#COMMIT}. */
        LEFT_TO_COMMIT
    }

    /** The names that were busy, and what has become of the others. */
    record Answer(List<String> busy, Outcome outcome) {}

    /** The name of the connection's database. It begins no transaction. */
    String database(Connection connection) throws SQLException;

    /** Those of the names that {@link #take} would find busy. It keeps none, and begins no transaction. */
    List<String> busy(Connection connection, List<String> names, Set<String> shared) throws SQLException;

    /**
     * Takes those that are free.
     *
     * @param shared those of the names that exclude only an exclusive holder
     * @param others how many other such locks the transaction has
     * @param lease how long a vanished client keeps them, or zero to leave that to the server
     * @throws SQLException also if the server has too little room for them
     */
    Answer take(
            Connection connection, List<String> names, Set<String> shared, int others, Duration lease, Moment moment)
            throws SQLException;
}
