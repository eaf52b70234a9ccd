package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL's constraints that are checked only at the commit, where one bad row would undo all the others. */
final class DeferredConstraints {
    /**
     * Most databases have none, and this tells so for little more than a round trip. No answer is kept: a constraint that
     * was added since would fail the commit of every row.
     */
    private static final String ANY = "SELECT 1 FROM pg_catalog.pg_constraint WHERE condeferred LIMIT 1";

    /** A name stands for every constraint of its schema that has it. */
    private static final String NAMES = """
            SELECT format('%I.%I', nspname, conname) FROM pg_catalog.pg_constraint
            JOIN pg_catalog.pg_namespace n ON n.oid = connamespace
            WHERE conname IN (SELECT conname FROM pg_catalog.pg_constraint WHERE condeferred)
              AND has_schema_privilege(n.oid, 'USAGE') AND NOT pg_is_other_temp_schema(n.oid)
            GROUP BY nspname, conname HAVING bool_and(condeferred)""";

    private final Connection connection;
    private final List<String> names = new ArrayList<>(0);

    /** Leaves out those that the transaction already breaks, since no row could be blamed for them. */
    DeferredConstraints(Connection connection) throws SQLException {
        this.connection = connection;
        if (!query(ANY).isEmpty()) {
            addThoseThatHold(query(NAMES));
        }
    }

    private List<String> query(String sql) throws SQLException {
        List<String> found = new ArrayList<>(0);
        try (Statement statement = Dialect.plainStatement(connection);
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                found.add(rows.getString(1));
            }
        }
        return found;
    }

    /** Checks what has been written since the last check, and leaves the constraints deferred. */
    void check() throws SQLException {
        if (!names.isEmpty()) {
            check(names);
        }
    }

    private void addThoseThatHold(List<String> some) throws SQLException {
        if (some.isEmpty()) {
            return;
        }
        Savepoint before = connection.setSavepoint();
        try {
            check(some);
            names.addAll(some);
        } catch (SQLException failure) {
            // A constraint's own state, or a constraint trigger's.
            if (!String.valueOf(failure.getSQLState()).matches("23...|P0...")) {
                throw failure;
            }
            connection.rollback(before);
            if (some.size() > 1) {
                addThoseThatHold(some.subList(0, some.size() / 2));
                addThoseThatHold(some.subList(some.size() / 2, some.size()));
            }
        }
        connection.releaseSavepoint(before);
    }

    private void check(List<String> some) throws SQLException {
        String set = "SET CONSTRAINTS " + String.join(", ", some);
        try (Statement statement = Dialect.plainStatement(connection)) {
            statement.execute(set + " IMMEDIATE; " + set + " DEFERRED");
        }
    }
}
