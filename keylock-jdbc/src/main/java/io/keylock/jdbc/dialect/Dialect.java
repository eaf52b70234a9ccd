package io.keylock.jdbc.dialect;

import io.keylock.spi.LockMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What KeyLock asks of a database beyond JDBC. This class itself gives the careful answers for an unknown one. */
public class Dialect {
    Dialect() {}

    /** A statement that reads its result at once, whatever the connection's default fetch size. */
    static Statement plainStatement(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setFetchSize(0);
        return statement;
    }

    /** False if the connection's transaction has surely used no table yet. */
    public boolean hasUsedATable(Connection connection) throws SQLException {
        return true;
    }

    /** Makes {@link #hasUsedATable} right after a failed statement too. This may cost a statement. */
    public void renewState(Connection connection) throws SQLException {}

    /** Whether it is in the middle of a result, and takes no statement until that is closed. Sends nothing. */
    public boolean isStreaming(Connection connection) throws SQLException {
        return false;
    }

    /** Whether a failed statement has left its transaction able only to roll back. Sends nothing. */
    public boolean isAborted(Connection connection) throws SQLException {
        return false;
    }

    /** Whether a write or a locking read fixes the snapshot, as a plain read does. */
    public boolean anyStatementFixesSnapshot() {
        return false;
    }

    /** Sends nothing. Null for another database's connection, or if an unanswered commit cannot be followed. */
    @Nullable
    CommittingSession committing(Connection connection) throws SQLException {
        return null;
    }

    /** The level that the connection's transaction really has, as a constant of {@link Connection}. */
    public int isolation(Connection connection) throws SQLException {
        return connection.getTransactionIsolation();
    }

    /** Whether all of a transaction's reads go through the snapshot of its first. */
    public boolean keepsOneSnapshot(int isolation) {
        return isolation > Connection.TRANSACTION_READ_COMMITTED;
    }

    /** The database's locks by name, or null if KeyLock has no use of them there. */
    public @Nullable NamedLocks namedLocks() {
        return null;
    }

    /** The database's locks that end with their transaction, or null if KeyLock has no use of them there. */
    public @Nullable TransactionLocks transactionLocks() {
        return null;
    }

    /** Locks that belong to a session, and outlive its transactions. Names have only {@code a-z0-9_.:-}. */
    public interface NamedLocks {
        /** A lock's name, which ends in a digest, and how it is wanted. */
        record Name(String text, LockMode mode) {}

        /** Those of the names whose holders one of that mode must wait for. It takes none, and throws as {@link #take}. */
        List<String> busy(Connection connection, List<Name> names) throws SQLException;

        /**
         * Takes those that are free, without waiting, and returns the others.
         *
         * @throws java.sql.SQLFeatureNotSupportedException if this server has them turned off
         */
        List<String> take(Connection connection, List<Name> names) throws SQLException;

        /** Gives back those that the connection has. */
        void release(Connection connection, List<Name> names) throws SQLException;

        /** How the locks of a vanished client come free. */
        Liveness liveness();

        /** As {@link #take}, and also sets the session's {@linkplain Liveness#limit limit}, even if some are busy. */
        List<String> takeAndLimit(Connection connection, List<Name> names, Duration lease) throws SQLException;

        /** As {@link #release}, and also {@linkplain Liveness#restore restores} the session. */
        void releaseAndRestore(Connection connection, List<Name> names) throws SQLException;
    }

    /** How it takes idempotency claims, or null if KeyLock cannot make them there. */
    public @Nullable Claims claims() {
        return null;
    }

    /** What a bulk insert on that connection must know. */
    public Inserts inserts(Connection connection) {
        return new Inserts(connection);
    }

    /** The SQL standard has one state for a deadlock and a serialization failure. */
    boolean isLockConflict(SQLException failure) {
        return "40001".equals(failure.getSQLState());
    }
}
