package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** PostgreSQL. */
final class PostgreSqlDialect extends Dialect {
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
