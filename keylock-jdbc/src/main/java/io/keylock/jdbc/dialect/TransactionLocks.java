package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Locks that end with their transaction, or with a rollback to an earlier savepoint. Nothing here waits. */
public interface TransactionLocks {
    /** In place of a slot's index. */
    int NO_SLOT = -1;

    /**
     * A lock that is wanted. The holder of a permit shares it, and also needs one slot to itself.
     *
     * @param shared whether it excludes only an exclusive holder
     * @param firstSlot the slot to try first, or {@link #NO_SLOT}
     * @param slots how many others it may use, from 0 upwards
     */
    record Wanted(String name, boolean shared, int firstSlot, int slots) {
        /** Whether it is a permit's. */
        public boolean needsSlot() {
            return slots > 0 || firstSlot != NO_SLOT;
        }
    }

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

    /** The names that were busy, the slots of the others by name, and what has become of those. */
    record Answer(List<String> busy, Map<String, Integer> slots, Outcome outcome) {}

    /** The name of the connection's database. It begins no transaction. */
    String database(Connection connection) throws SQLException;

    /** The names of those that {@link #take} would find busy. It keeps none, and begins no transaction. */
    List<String> busy(Connection connection, List<Wanted> locks) throws SQLException;

    /**
     * Takes those that are free.
     *
     * @param others how many other such locks and slots the transaction has
     * @param lease how long a vanished client keeps them, or zero to leave that to the server
     * @throws SQLException also if the server has too little room for them
     */
    Answer take(Connection connection, List<Wanted> locks, int others, Duration lease, Moment moment)
            throws SQLException;
}
