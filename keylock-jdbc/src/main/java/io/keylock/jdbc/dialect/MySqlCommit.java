package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A commit on MySQL or MariaDB. */
final class MySqlCommit extends CommittingSession {
    private static final List<Driver> SESSION_IDS = List.of(
            new Driver("com.mysql.cj.jdbc.JdbcConnection", "getId"),
            new Driver("org.mariadb.jdbc.Connection", "getThreadId"));

    private static final int NO_SUCH_SESSION = 1094;
    private static final int NOT_OWNER = 1095;

    private final long id;

    private MySqlCommit(Connection driversConnection, long id) {
        super(driversConnection);
        this.id = id;
    }

    static @Nullable MySqlCommit of(Connection connection) throws SQLException {
        for (Driver driver : SESSION_IDS) {
            Connection own = driver.unwrap(connection);
            if (own != null && driver.ask(own) instanceof Long id) {
                return new MySqlCommit(own, id);
            }
        }
        return null;
    }

    @Override
    public boolean isSettled(Connection other) throws SQLException {
        long seconds = age().toSeconds();
        MySqlCommit asking = of(other);
        try (Statement statement = Dialect.plainStatement(other)) {
            if (asking == null || !text(statement, "SELECT '', CONNECTION_ID()").equals(Long.toString(asking.id))) {
                // A proxy has made up the ids. All that shows is a commit that has been running for as long.
                return seconds >= SECONDS_BEFORE_KILL
                        && text(
                                        statement,
                                        "SELECT '', ID FROM information_schema.PROCESSLIST WHERE INFO LIKE 'commit%'"
                                                + " AND TIME >= " + (seconds - SECONDS_BEFORE_KILL))
                                .isEmpty();
            }
            String command = text(statement, "SELECT '', COMMAND FROM information_schema.PROCESSLIST WHERE ID = " + id);
            // After a restart the id may be another session's.
            if (command.isEmpty() || asking.id == id || hasRestartedWithin(seconds, statement)) {
                return true;
            }
            if (command.equals("Sleep") && seconds >= SECONDS_BEFORE_KILL) {
                kill(statement);
            }
            return false;
        }
    }

    private static boolean hasRestartedWithin(long seconds, Statement statement) throws SQLException {
        return Long.parseLong(text(statement, "SHOW GLOBAL STATUS LIKE 'Uptime'")) < seconds;
    }

    /** Any user may end its own sessions. */
    private void kill(Statement statement) throws SQLException {
        try {
            statement.execute("KILL " + id);
        } catch (SQLException failure) {
            if (failure.getErrorCode() != NO_SUCH_SESSION && failure.getErrorCode() != NOT_OWNER) {
                throw failure;
            }
        }
    }

    /** The first row's second column, or nothing. */
    private static String text(Statement statement, String query) throws SQLException {
        try (ResultSet row = statement.executeQuery(query)) {
            return row.next() ? row.getString(2) : "";
        }
    }
}
