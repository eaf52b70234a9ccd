package io.keylock.jdbc.dialect;

import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The statements that one Connector/J session keeps prepared in the server, with lock names as their parameters. Parsing a
 * statement with all of a key's slots takes the server longer than running it. Confined to the connection's borrower.
 */
final class MySqlPrepared {

    /** Over a connection's life. They count towards the server's {@code max_prepared_stmt_count}. */
    private static final int MOST = 8;

    private static final int UNKNOWN_STATEMENT = 1243;
    private static final int NEEDS_PREPARING_AGAIN = 1615;

    /** How the names of locks, guards and slots begin. They have no quote inside. */
    private static final String NAME = "'k";

    private static final Map<Connection, MySqlPrepared> ALL = Collections.synchronizedMap(new WeakHashMap<>());

    /** Weak, since a statement refers to its connection. That keeps its open statements. */
    private final Map<List<String>, WeakReference<PreparedStatement>> statements = new HashMap<>();

    private int left = MOST;

    private MySqlPrepared() {}

    /** Runs a statement without a result on the driver's own connection. False if it did not, and it must be sent as text. */
    static boolean execute(Connection own, String sql) throws SQLException {
        StringBuilder shape = new StringBuilder(sql.length());
        List<String> names = new ArrayList<>();
        int from = 0;
        for (int quote; (quote = sql.indexOf(NAME, from)) >= 0; ) {
            shape.append(sql, from, quote).append('?');
            from = sql.indexOf('\'', quote + 1) + 1;
            names.add(sql.substring(quote + 1, from - 1));
        }
        shape.append(sql, from, sql.length());
        return ALL.computeIfAbsent(own, connection -> new MySqlPrepared()).run(own, shape.toString(), names);
    }

    private boolean run(Connection own, String shape, List<String> names) throws SQLException {
        // The driver switches to the schema that a statement was prepared in, and stays there if the statement fails.
        List<String> key = Arrays.asList(shape, own.getCatalog(), own.getSchema());
        WeakReference<PreparedStatement> known = statements.get(key);
        PreparedStatement statement = known == null ? null : known.get();
        if (statement == null || statement.isClosed()) {
            statement = prepare(own, shape);
            if (statement == null) {
                return false;
            }
            statements.put(key, new WeakReference<>(statement));
        }
        for (int i = 0; i < names.size(); i++) {
            statement.setString(i + 1, names.get(i));
        }
        try {
            statement.execute();
            return true;
        } catch (SQLException failure) {
            if (failure.getErrorCode() != UNKNOWN_STATEMENT && failure.getErrorCode() != NEEDS_PREPARING_AGAIN) {
                throw failure;
            }
            // As after a reset of the session. It has not run.
            statements.remove(key);
            return false;
        }
    }

    /** Null if the server or a proxy refuses, which is then not asked again. */
    private @Nullable PreparedStatement prepare(Connection own, String shape) throws SQLException {
        if (left == 0) {
            return null;
        }
        left--;
        try {
            PreparedStatement statement = (PreparedStatement) own.getClass()
                    .getMethod("serverPrepareStatement", String.class)
                    .invoke(own, shape);
            statement.setFetchSize(0);
            return statement;
        } catch (ReflectiveOperationException refused) {
            if (own.isClosed()
                    && refused instanceof InvocationTargetException thrown
                    && thrown.getCause() instanceof SQLException broken) {
                throw broken;
            }
            left = 0;
            return null;
        }
    }
}
