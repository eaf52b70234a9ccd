package io.keylock.postgresql;

import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** An entry that a session has in the server's lock table, and the statements on any number of them. */
record ServerLock(long number, boolean shared) {
    /** Rows of a number {@code k}, whether it is shared, and a position {@code i}. It takes the two {@link #arrays}. */
    static final String ROWS = " FROM unnest(?::bigint[], ?::boolean[]) WITH ORDINALITY u(k, shared, i)";

    /** Only an unlock tells without reading the whole lock table. The transaction's lock bridges the gap. */
    private static final String ARE_HELD = digitForEach("CASE WHEN NOT pg_try_advisory_xact_lock~(k) THEN false"
            + " WHEN pg_advisory_unlock~(k) THEN pg_try_advisory_lock~(k) ELSE false END");

    private static final String RELEASE_ALL = digitForEach("pg_advisory_unlock~(k)");

    /** In a statement for either mode, a tilde ends the name of each function that has a shared twin. */
    static String inMode(String sql, boolean shared) {
        return sql.replace("~", shared ? "_shared" : "");
    }

    /** An expression in the mode of each of the {@link #ROWS}. */
    static String inItsMode(String expression) {
        return "CASE WHEN shared THEN " + inMode(expression, true) + " ELSE " + inMode(expression, false) + " END";
    }

    static String areHeld(ServerSession session, List<ServerLock> locks) throws SQLException {
        return session.apart(ARE_HELD, arrays(locks));
    }

    static String release(ServerSession session, List<ServerLock> locks) throws SQLException {
        if (locks.size() > 1) {
            return session.exchange.value(RELEASE_ALL, arrays(locks));
        }
        ServerLock lock = locks.get(0);
        return session.exchange.value(
                lock.shared ? "SELECT pg_advisory_unlock_shared(?)::int" : "SELECT pg_advisory_unlock(?)::int",
                lock.number);
    }

    static Object[] arrays(List<ServerLock> locks) {
        return new Object[] {array(locks, ServerLock::number), array(locks, ServerLock::shared)};
    }

    /** As the text of an array. */
    static <T> String array(List<T> items, Function<T, Object> part) {
        return items.stream().map(part).map(String::valueOf).collect(Collectors.joining(",", "{", "}"));
    }

    private static String digitForEach(String test) {
        return "SELECT string_agg((" + inItsMode(test) + ")::int::text, '' ORDER BY i)" + ROWS;
    }
}
