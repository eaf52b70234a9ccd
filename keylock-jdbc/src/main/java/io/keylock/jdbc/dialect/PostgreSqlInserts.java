package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;

/**
 * PostgreSQL, where a rollback frees its rows' locks. Names come from the error's fields, since its text quotes values. No
 * row is named: the driver's "Batch entry" counts merged statements once it rewrites batches.
 */
final class PostgreSqlInserts extends Inserts {
    /** These counts include what was rolled back. Null if the server keeps none. */
    private static final String WRITES = """
            SELECT sum(pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid))
            FROM pg_catalog.pg_class WHERE relkind = 'r' AND current_setting('track_counts')::boolean""";

    /** The table and the column list of a statement, where Spring's or the driver's message begins by quoting it. */
    private static final Pattern STATEMENT = Pattern.compile(
            "\\A(?:\\w+; SQL \\[|Batch entry \\d+ )\\s*insert\\s+into\\s+(?:[^\\s(.]+\\.)?([^\\s(.]+)\\s*\\(([^()]+)\\)\\s*values",
            Pattern.CASE_INSENSITIVE);

    private long uncounted;

    PostgreSqlInserts(Connection connection) {
        super(connection);
    }

    @Override
    public Undo harmlessUndo() {
        return Undo.ANY;
    }

    @Override
    public boolean hasSubtransactions() {
        return true;
    }

    @Override
    public boolean usesPreFilters() {
        return false;
    }

    @Override
    public long writes() {
        try (Statement statement = Dialect.plainStatement(connection);
                ResultSet sum = statement.executeQuery(WRITES)) {
            sum.next();
            long writes = sum.getLong(1);
            return sum.wasNull() ? ++uncounted : writes;
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("Counting a bulk insert's writes", WRITES, failure);
        }
    }

    @Override
    public @Nullable String stateOf(SQLException failure) {
        return switch (String.valueOf(failure.getSQLState())) {
            // An exhausted sequence.
            case "2200H" -> null;
            // From the driver itself, it is about a parameter that is missing or in excess.
            case "22023" -> field(failure, "getSQLState");
            // Among the server's limits, a value that is too long for an index.
            case "54000" -> field(failure, "getConstraint") == null ? null : TOO_LONG;
            default -> super.stateOf(failure);
        };
    }

    /** A required column that the statement leaves out gives the same error as a null. */
    @Override
    public boolean blamesTheStatement(Throwable failure, SQLException cause) {
        String column = field(cause, "getColumn");
        if (!NULL.equals(cause.getSQLState()) || column == null) {
            return false;
        }
        for (Throwable quoting : Arrays.asList(failure, cause)) {
            Matcher statement = STATEMENT.matcher(String.valueOf(quoting.getMessage()));
            if (statement.find() && names(statement.group(1), field(cause, "getTable"))) {
                return Arrays.stream(statement.group(2).split(",")).noneMatch(listed -> names(listed, column));
            }
        }
        return false;
    }

    private static boolean names(String identifier, @Nullable String name) {
        return identifier.strip().replace("\"", "").equalsIgnoreCase(name);
    }

    @Override
    public @Nullable String subjectOf(SQLException failure) {
        String column = field(failure, "getColumn");
        String name = column != null ? column : field(failure, "getConstraint");
        return name != null && name.matches(NAME) ? name : null;
    }

    /** A field of the server's error, or null if it has none or the driver is another. */
    private static @Nullable String field(SQLException failure, String getter) {
        try {
            Object error = failure.getClass().getMethod("getServerErrorMessage").invoke(failure);
            return error == null
                    ? null
                    : (String) error.getClass().getMethod(getter).invoke(error);
        } catch (ReflectiveOperationException batchOrAnotherDriver) {
            SQLException next = failure.getNextException();
            return next == null ? null : field(next, getter);
        }
    }
}
