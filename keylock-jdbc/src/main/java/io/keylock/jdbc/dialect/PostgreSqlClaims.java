package io.keylock.jdbc.dialect;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Claims on PostgreSQL. */
final class PostgreSqlClaims implements Claims {
    /** Zero would mean for ever, and the server's own brief locks, as for growing a table, count too. */
    private static final long SHORTEST_WAIT_MILLIS = 100;

    @Override
    public String script() {
        return "schema-postgresql.sql";
    }

    @Override
    public String onDuplicate() {
        return " ON CONFLICT (key_digest) DO NOTHING";
    }

    @Override
    public boolean usesTheSnapshot() {
        return true;
    }

    @Override
    public Failure meaningOf(SQLException failure) {
        return switch (String.valueOf(failure.getSQLState())) {
            case "42P01" -> Failure.NO_TABLE;
            case "40001", "40P01" -> Failure.DEADLOCK;
            case "57014" -> Failure.STOPPED;
            case "55P03" -> Failure.OUT_OF_TIME;
            default -> Failure.OTHER;
        };
    }

    /** The lock timeout starts anew for each claimant that is waited for, so the statement has a timeout too. */
    @Override
    public Limit limit(Connection connection, Statement insert, long deadline) throws SQLException {
        long millis = Math.min(
                Math.max(SHORTEST_WAIT_MILLIS, NANOSECONDS.toMillis(deadline - System.nanoTime()) + 1),
                Integer.MAX_VALUE);
        insert.setQueryTimeout((int) (millis / 1000) + 2);
        return new LockTimeout(connection, millis);
    }

    /**
     * A failed statement aborts its transaction. One that had not begun is simply begun again, and any other goes back to
     * a savepoint. Both are sent as SQL, since an XA connection refuses JDBC's methods.
     */
    private static final class LockTimeout implements Limit {
        private final Connection connection;
        private final boolean begins;
        private final String before;
        private boolean recovered;

        LockTimeout(Connection connection, long millis) throws SQLException {
            this.connection = connection;
            begins = PostgreSqlSession.stateOf(connection) == PostgreSqlSession.State.IDLE;
            try (Statement statement = Dialect.plainStatement(connection)) {
                statement.execute("SHOW lock_timeout; " + (begins ? "" : "SAVEPOINT keylock_claim; ")
                        + "SET LOCAL lock_timeout = " + millis);
                try (ResultSet setting = statement.getResultSet()) {
                    setting.next();
                    before = setting.getString(1);
                }
            }
        }

        @Override
        public boolean recover() throws SQLException {
            recovered = true;
            execute(begins ? "ROLLBACK" : "ROLLBACK TO keylock_claim; RELEASE keylock_claim");
            return begins;
        }

        @Override
        public void close() throws SQLException {
            if (!recovered) {
                execute("SET LOCAL lock_timeout = '" + before + "'" + (begins ? "" : "; RELEASE keylock_claim"));
            }
        }

        private void execute(String sql) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
