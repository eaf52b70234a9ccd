package io.keylock.jdbc.dialect;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. */
final class MySqlDialect extends Dialect implements Dialect.NamedLocks {
    private static final Driver CONNECTOR_J =
            new Driver("com.mysql.cj.jdbc.JdbcConnection", "getSession", "getServerSession", "inTransactionOnServer");
    private static final Driver STREAM =
            new Driver("com.mysql.cj.jdbc.ConnectionImpl", "getSession", "getProtocol", "getStreamingData");
    private static final Driver MARIADB = new Driver("org.mariadb.jdbc.Connection", "getContext", "getServerStatus");
    private static final int STATUS_IN_TRANSACTION = 1;

    private static final int TRANSACTION_IN_PROGRESS = 1568;
    static final int NOT_SUPPORTED = 1235;
    private static final int NAMES_IN_A_STATEMENT = 1_000;

    /** With autocommit off, the server opens a transaction at the first use of a table, and says so in every reply. */
    @Override
    public boolean hasUsedATable(Connection connection) throws SQLException {
        if (CONNECTOR_J.ask(connection) instanceof Boolean inTransaction) {
            return inTransaction;
        }
        if (MARIADB.ask(connection) instanceof Integer status) {
            return (status & STATUS_IN_TRANSACTION) != 0;
        }
        String unchanged = isolationName(connection).replace('-', ' ');
        try (Statement statement = plainStatement(connection)) {
            statement.execute("SET TRANSACTION ISOLATION LEVEL " + unchanged);
            return false;
        } catch (SQLException refused) {
            if (refused.getErrorCode() != TRANSACTION_IN_PROGRESS) {
                throw refused;
            }
            return true;
        }
    }

    /** An error carries no status, so Connector/J's "no" may only mean that the last statement failed. */
    @Override
    public void renewState(Connection connection) throws SQLException {
        if (Boolean.FALSE.equals(CONNECTOR_J.ask(connection))) {
            try (Statement statement = plainStatement(connection)) {
                statement.execute("DO 0");
            }
        }
    }

    @Override
    public boolean isStreaming(Connection connection) throws SQLException {
        return STREAM.ask(connection) != null;
    }

    @Override
    @Nullable
    CommittingSession committing(Connection connection) throws SQLException {
        return MySqlCommit.of(connection);
    }

    /** Asks the server, since a driver may answer from a cache that a pool's initial SQL has outdated. */
    @Override
    public int isolation(Connection connection) throws SQLException {
        return switch (isolationName(connection)) {
            case "READ-UNCOMMITTED" -> Connection.TRANSACTION_READ_UNCOMMITTED;
            case "READ-COMMITTED" -> Connection.TRANSACTION_READ_COMMITTED;
            case "SERIALIZABLE" -> Connection.TRANSACTION_SERIALIZABLE;
            default -> Connection.TRANSACTION_REPEATABLE_READ;
        };
    }

    /** Under SERIALIZABLE every read locks, and sees the current row. */
    @Override
    public boolean keepsOneSnapshot(int isolation) {
        return isolation == Connection.TRANSACTION_REPEATABLE_READ;
    }

    @Override
    public NamedLocks namedLocks() {
        return this;
    }

    @Override
    public List<String> busy(Connection connection, List<Name> names) throws SQLException {
        return failing(connection, names, MySqlDialect::passing);
    }

    @Override
    public List<String> take(Connection connection, List<Name> names) throws SQLException {
        return failing(connection, names, MySqlDialect::taking);
    }

    /** The names for which the expression is not 1. */
    private static List<String> failing(Connection connection, List<Name> names, Function<Name, String> test)
            throws SQLException {
        List<String> busy = new ArrayList<>(0);
        try (Statement statement = plainStatement(connection)) {
            for (List<Name> some : inStatements(names)) {
                try (ResultSet row =
                        statement.executeQuery(some.stream().map(test).collect(joining(", ", "SELECT ", "")))) {
                    row.next();
                    for (int i = 0; i < some.size(); i++) {
                        if (row.getInt(i + 1) != 1) {
                            busy.add(some.get(i).text());
                        }
                    }
                }
            }
        } catch (SQLException failure) {
            throw translated(failure);
        }
        return busy;
    }

    @Override
    public void release(Connection connection, List<Name> names) throws SQLException {
        try (Statement statement = plainStatement(connection)) {
            for (String sql : releases(names)) {
                statement.execute(sql);
            }
        }
    }

    @Override
    public Liveness liveness() {
        return MySqlLiveness.INSTANCE;
    }

    @Override
    public List<String> takeAndLimit(Connection connection, List<Name> names, Duration lease) throws SQLException {
        if (names.size() == 1) {
            try {
                liveness().execute(connection, MySqlLiveness.INSTANCE.limitIf(taking(names.get(0)), lease));
                return List.of();
            } catch (SQLException failure) {
                if (!liveness().isDeclined(failure)) {
                    throw translated(failure);
                }
            }
        }
        try (Statement statement = plainStatement(connection)) {
            statement.execute(liveness().limit(lease));
            try {
                return take(connection, names);
            } catch (SQLFeatureNotSupportedException turnedOff) {
                statement.execute(liveness().restore());
                throw turnedOff;
            }
        }
    }

    @Override
    public void releaseAndRestore(Connection connection, List<Name> names) throws SQLException {
        if (names.size() == 1) {
            String release = ", @keylock_wait_timeout = IF(" + releasing(names.get(0)) + ", NULL, NULL)";
            liveness().execute(connection, liveness().restore() + release);
            return;
        }
        release(connection, names);
        try (Statement statement = plainStatement(connection)) {
            statement.execute(liveness().restore());
        }
    }

    static String passing(Name name) {
        return new MySqlGate(name.text()).isOpenTo(name.mode());
    }

    /** Selects, since MariaDB's DO does not evaluate an expression that cannot be null. */
    static List<String> releases(List<Name> names) {
        return inStatements(names).stream()
                .map(some -> some.stream().map(MySqlDialect::releasing).collect(joining(", ", "SELECT ", "")))
                .toList();
    }

    static String taking(Name name) {
        return new MySqlGate(name.text()).take(name.mode());
    }

    private static String releasing(Name name) {
        return new MySqlGate(name.text()).release(name.mode());
    }

    private static SQLException translated(SQLException failure) {
        return failure.getErrorCode() == NOT_SUPPORTED
                ? new SQLFeatureNotSupportedException(failure.getMessage(), failure)
                : failure;
    }

    private static List<List<Name>> inStatements(List<Name> names) {
        List<List<Name>> parts = new ArrayList<>(1);
        for (int from = 0; from < names.size(); from += NAMES_IN_A_STATEMENT) {
            parts.add(names.subList(from, Math.min(names.size(), from + NAMES_IN_A_STATEMENT)));
        }
        return parts;
    }

    /** Each server reads only its own comment. */
    private static String isolationName(Connection connection) throws SQLException {
        try (Statement statement = plainStatement(connection);
                ResultSet row =
                        statement.executeQuery("SELECT /*!50720 @@transaction_isolation */ /*M! @@tx_isolation */")) {
            row.next();
            return row.getString(1);
        }
    }

    @Override
    public Claims claims() {
        return new MySqlClaims();
    }

    @Override
    public Inserts inserts(Connection connection) {
        return new MySqlInserts(this, connection);
    }

    /** A lock wait timeout, a deadlock, and MariaDB's serialization failure under innodb_snapshot_isolation. */
    @Override
    boolean isLockConflict(SQLException failure) {
        return Set.of(1205, 1213, 1020).contains(failure.getErrorCode());
    }
}
