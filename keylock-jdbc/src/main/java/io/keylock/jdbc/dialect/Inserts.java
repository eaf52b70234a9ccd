package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a bulk insert must know of the database behind one connection. This class itself refuses an unknown one. */
public class Inserts {
    /** The SQL standard's states for a row that cannot be stored. */
    static final String NULL = "23502";

    static final String TOO_LONG = "22001";
    static final String OUT_OF_RANGE = "22003";
    static final String WRONG_VALUE = "22000";
    static final String DUPLICATE = "23505";
    static final String FOREIGN_KEY = "23503";
    static final String CHECK = "23000";

    static final String NAME = "([\\p{L}\\p{N}_$.]{1,200})";

    /** Which rollbacks of inserted rows do no harm. */
    public enum Undo {
        ANY,
        /** Only one back to the start of the call. */
        WHOLE_CALL,
        NONE
    }

    public final Connection connection;

    Inserts(Connection connection) {
        this.connection = connection;
    }

    /** Asked before the call's first statement. Any answer but NONE needs {@link #writes}. */
    public Undo harmlessUndo() throws SQLException {
        throw new IllegalStateException("A bulk insert works on MySQL, MariaDB, PostgreSQL and H2, but not on "
                + connection.getMetaData().getDatabaseProductName());
    }

    /** Whether each savepoint is a subtransaction, which costs the server something for as long as its rows stand. */
    public boolean hasSubtransactions() {
        return false;
    }

    /** Asked before the call's first savepoint. The result throws if the rows since its last run break a deferred constraint. */
    public Runnable deferredCheck() throws SQLException {
        return () -> {};
    }

    /** False if a pre-filter is to be ignored. The database then finds the same rows. */
    public boolean usesPreFilters() {
        return true;
    }

    /** Whether the statement is at fault, though the cause's state blames a row. The failure is what a callback threw. */
    public boolean blamesTheStatement(Throwable failure, SQLException cause) {
        return false;
    }

    /** A number that grows when this connection writes a row. */
    public long writes() {
        throw new UnsupportedOperationException("No row is sent twice to this database");
    }

    /**
     * Guesses which rows the unique key or the CHECK, named as by {@link #subjectOf}, will refuse. It may read tables.
     *
     * @param refusals how it refused a block
     * @param valuesIn gives the rows' values for some columns, by each row's index and in that order
     */
    public BitSet forecast(
            String constraint,
            List<SQLException> refusals,
            Function<List<String>, Map<Integer, List<Object>>> valuesIn) {
        return new BitSet();
    }

    /** The standard SQL state that the failure stands for, or null if it is no row's fault whatever its state. */
    public @Nullable String stateOf(SQLException failure) {
        return failure.getSQLState();
    }

    /** The query for a table's columns. Each of its parameters is the table's name. */
    public String columnsQuery() throws SQLException {
        throw new IllegalStateException("A pre-filter works on MySQL, MariaDB and H2, but not on "
                + connection.getMetaData().getDatabaseProductName()
                + ". Leave it out: the database then finds the bad rows.");
    }

    /** The query for a table's current definition, or null if {@link #columnsQuery} is never out of date. */
    public @Nullable String definitionQuery(String table) {
        return null;
    }

    /** Which row of the statement the failure names, from 1; or 0. */
    public int rowOf(SQLException failure) {
        return 0;
    }

    /** Each finds a column's or a constraint's name in a message, as its first group. */
    List<Pattern> subjects() {
        return List.of();
    }

    /** The column or constraint that the failure names. */
    public @Nullable String subjectOf(SQLException failure) {
        for (Pattern pattern : subjects()) {
            Matcher match = pattern.matcher(String.valueOf(failure.getMessage()));
            if (match.find()) {
                return match.group(1);
            }
        }
        return null;
    }
}
