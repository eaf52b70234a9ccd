package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A commit on PostgreSQL. */
final class PostgreSqlCommit extends CommittingSession {
    private static final Driver PGJDBC = new Driver("org.postgresql.core.BaseConnection");

    private final int pid;

    private PostgreSqlCommit(Connection driversConnection) throws SQLException {
        super(driversConnection);
        this.pid = PostgreSqlSession.pidAtLogin(driversConnection);
    }

    static @Nullable PostgreSqlCommit of(Connection connection) throws SQLException {
        Connection own = PGJDBC.unwrap(connection);
        return own == null ? null : new PostgreSqlCommit(own);
    }

    @Override
    public boolean rollsBackOnConflict() {
        return !isCutOff();
    }

    /** In autocommit, since a transaction keeps its first view of the sessions. */
    @Override
    public boolean isSettled(Connection other) throws SQLException {
        return PostgreSqlSession.beforeTransaction(other, () -> {
            try (Statement statement = Dialect.plainStatement(other)) {
                boolean overdue = age().toSeconds() >= SECONDS_BEFORE_KILL;
                String sent =
                        "now() - interval '" + age().toMillis() + " ms' + interval '" + SECONDS_BEFORE_KILL + " s'";
                String sessions =
                        " FROM pg_stat_activity WHERE usename = session_user AND datname = current_database()";
                if (finds(statement, "SELECT 1 WHERE pg_backend_pid() <> " + PostgreSqlSession.pidAtLogin(other))) {
                    // A pooler has made up the pids. All that shows is a commit that has been running for as long.
                    return overdue
                            && !finds(
                                    statement,
                                    "SELECT 1" + sessions
                                            + " AND state = 'active' AND query ILIKE 'commit%' AND query_start <= "
                                            + sent);
                }
                // A younger session has only inherited the pid. Any user may end its own sessions.
                return !finds(
                        statement,
                        "SELECT CASE WHEN " + overdue + " AND state LIKE 'idle%' THEN pg_terminate_backend(pid) END"
                                + sessions + " AND pid = " + pid + " AND pid <> pg_backend_pid() AND (backend_start > "
                                + sent + ") IS NOT TRUE");
            }
        });
    }

    private static boolean finds(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            return rows.next();
        }
    }
}
