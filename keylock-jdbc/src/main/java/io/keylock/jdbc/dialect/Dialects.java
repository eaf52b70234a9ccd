package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a database's dialect. A failure comes with no connection, so every dialect is asked about it. */
public final class Dialects {
    private static final Dialect MYSQL = new MySqlDialect();
    private static final Dialect H2 = new H2Dialect();
    private static final Dialect POSTGRESQL = new PostgreSqlDialect();
    private static final Dialect OTHER = new Dialect();
    private static final List<Dialect> ALL = List.of(MYSQL, H2, POSTGRESQL, OTHER);

    private Dialects() {}

    /** The dialect of the database that the connection leads to. */
    public static Dialect of(Connection connection) throws SQLException {
        return switch (connection.getMetaData().getDatabaseProductName()) {
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            case "PostgreSQL" -> POSTGRESQL;
            default -> OTHER;
        };
    }

    /** For the database that a driver's class is named for, or null if that has no guards. */
    public static @Nullable GuardSql guardSqlOf(Class<?> ofDriver) {
        String name = ofDriver.getName();
        if (name.contains(".postgresql.")) {
            return new PostgreSqlGuardSql();
        }
        return name.contains(".mysql.") || name.contains(".mariadb.") ? new MySqlGuardSql() : null;
    }

    /** As {@link Dialect#isStreaming}, for any database. It leaves the metadata alone, whose use a pool takes for work. */
    public static boolean hasOpenStream(Connection connection) throws SQLException {
        return MYSQL.isStreaming(connection);
    }

    /** As {@link Dialect#isAborted}, for any database, and without the metadata. */
    public static boolean isAborted(Connection connection) throws SQLException {
        return POSTGRESQL.isAborted(connection);
    }

    /** The session that is about to be sent a COMMIT, or null if it cannot be followed. Sends nothing. */
    public static @Nullable CommittingSession committing(Connection connection) throws SQLException {
        for (Dialect dialect : ALL) {
            CommittingSession session = dialect.committing(connection);
            if (session != null) {
                return session;
            }
        }
        return null;
    }

    /** Whether it reports a deadlock, a serialization failure or a row-lock timeout. */
    public static boolean isLockConflict(SQLException failure) {
        return ALL.stream().anyMatch(dialect -> dialect.isLockConflict(failure));
    }

    /** The script that creates the table of claims, if the failure says that a table is missing. */
    public static Optional<String> scriptForMissingTable(SQLException failure) {
        return ALL.stream()
                .map(Dialect::claims)
                .filter(Objects::nonNull)
                .filter(claims -> claims.meaningOf(failure) == Claims.Failure.NO_TABLE)
                .map(Claims::script)
                .findFirst();
    }
}
