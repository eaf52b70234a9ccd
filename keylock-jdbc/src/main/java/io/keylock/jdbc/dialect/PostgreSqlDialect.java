package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
final class PostgreSqlDialect extends Dialect {
    private static final TransactionLocks GUARDS = new PostgreSqlGuards();

    @Override
    public TransactionLocks transactionLocks() {
        return GUARDS;
    }

    @Override
    public boolean isAborted(Connection connection) throws SQLException {
        return PostgreSqlSession.stateOf(connection) == PostgreSqlSession.State.FAILED;
    }

    @Override
    public boolean anyStatementFixesSnapshot() {
        return true;
    }

    /** Asks the server, since a pool may answer from a cache that a SET TRANSACTION has outdated. */
    @Override
    public int isolation(Connection connection) throws SQLException {
        return PostgreSqlSession.beforeTransaction(connection, () -> {
            try (Statement statement = plainStatement(connection);
                    ResultSet row = statement.executeQuery("SHOW transaction_isolation")) {
                row.next();
                return switch (row.getString(1)) {
                    case "serializable" -> Connection.TRANSACTION_SERIALIZABLE;
                    case "repeatable read" -> Connection.TRANSACTION_REPEATABLE_READ;
                    default -> Connection.TRANSACTION_READ_COMMITTED;
                };
            }
        });
    }

    @Override
    @Nullable
    CommittingSession committing(Connection connection) throws SQLException {
        return PostgreSqlCommit.of(connection);
    }

    @Override
    public Claims claims() {
        return new PostgreSqlClaims();
    }

    @Override
    public Inserts inserts(Connection connection) {
        return new PostgreSqlInserts(connection);
    }

    /** The driver sends BEGIN with the first statement, and any statement may fix the snapshot. */
    @Override
    public boolean hasUsedATable(Connection connection) throws SQLException {
        return PostgreSqlSession.stateOf(connection) != PostgreSqlSession.State.IDLE;
    }

    /** A deadlock and a lock timeout. */
    @Override
    boolean isLockConflict(SQLException failure) {
        return "40P01".equals(failure.getSQLState()) || "55P03".equals(failure.getSQLState());
    }
}
