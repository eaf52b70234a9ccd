package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Commit guards as advisory locks of the transaction, which neither a pool nor a pooler can leak. That of a reader or of
 * a permit is shared.
 *
 * <p>Behind a pooler the server's keep-alives reach only the pooler, and a limit on idling would end a slow body. So there
 * a guard is only passed at first, and is held, with such a limit, from the last check until the commit.
 */
final class PostgreSqlGuards implements TransactionLocks {
    /** A quarter of the room that a server has by default for each connection. So many need no look at its table. */
    private static final int OWN_SHARE = 16;

    /** Bounds what transactions can take together that have all just seen room. */
    private static final int NAMES_FOR_ONE_LOOK = 64;

    /**
     * One expression, so that nothing comes between taking and giving back. A writer's is exclusive, to notice members.
     * Only the key's holders ask, so two that ask at once are both members, unless one has lost the key.
     */
    private static final String PASS = "(CASE WHEN shared"
            + " THEN CASE WHEN pg_try_advisory_lock_shared(k) THEN pg_advisory_unlock_shared(k) ELSE false END"
            + " WHEN pg_try_advisory_lock(k) THEN pg_advisory_unlock(k) ELSE false END)";

    private static final String HOLD =
            "(CASE WHEN shared THEN pg_try_advisory_xact_lock_shared(k) ELSE pg_try_advisory_xact_lock(k) END)";

    /** The driver asks the server for it, once for each connection. */
    @Override
    public String database(Connection connection) throws SQLException {
        return PostgreSqlSession.beforeTransaction(connection, connection::getCatalog);
    }

    @Override
    public List<String> busy(Connection connection, List<String> names, Set<String> shared) throws SQLException {
        return PostgreSqlSession.beforeTransaction(
                connection, () -> ask(connection, names, shared, PASS, "").busy());
    }

    @Override
    public Answer take(
            Connection connection, List<String> names, Set<String> shared, int others, Duration lease, Moment moment)
            throws SQLException {
        boolean begins =
                !connection.getAutoCommit() && PostgreSqlSession.stateOf(connection) == PostgreSqlSession.State.IDLE;
        boolean last = moment == Moment.COMMIT;
        String test = last ? HOLD : "(CASE WHEN direct THEN " + HOLD + " ELSE " + PASS + " END)";
        String keepAlives = lease.isZero() ? "" : ", " + PostgreSqlSession.keepAlives(lease, true);
        String idleLimit = lease.isZero() || !last
                ? ""
                : ", CASE WHEN NOT direct THEN set_config('idle_in_transaction_session_timeout', '" + lease.toMillis()
                        + "', true) END";
        List<String> busy = new ArrayList<>(0);
        Reply reply;
        int from = 0;
        do {
            if (others + names.size() > OWN_SHARE) {
                requireRoom(connection, names.size() - from);
            }
            int to = Math.min(names.size(), from + NAMES_FOR_ONE_LOOK);
            reply = ask(connection, names.subList(from, to), shared, test, keepAlives + idleLimit);
            busy.addAll(reply.busy());
            from = to;
        } while (from < names.size());

        Outcome held = begins ? Outcome.HELD : Outcome.HELD_FOR_NOW;
        if (last) {
            return new Answer(busy, held);
        }
        // A statement has its snapshot before its lock. Nothing else is in the transaction yet, so it can begin again.
        if (begins && (!busy.isEmpty() || (reply.oneSnapshot() && moment == Moment.EARLY))) {
            connection.rollback();
            held = Outcome.LEFT_TO_FIRST_USE;
        }
        return new Answer(busy, reply.direct() ? held : Outcome.LEFT_TO_COMMIT);
    }

    private static Reply ask(
            Connection connection, List<String> names, Set<String> shared, String test, String settings)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(
                "SELECT ARRAY(SELECT i::int FROM unnest(?::bigint[], ?::boolean[]) WITH ORDINALITY u(k, shared, i)"
                        + " WHERE NOT " + test
                        + "), direct,"
                        + " current_setting('transaction_isolation') NOT LIKE 'read %'" + settings
                        + " FROM (SELECT pg_backend_pid() = ? AS direct) s")) {
            statement.setFetchSize(0);
            statement.setArray(
                    1,
                    connection.createArrayOf(
                            "int8",
                            names.stream().map(PostgreSqlGuards::numberOf).toArray(Long[]::new)));
            statement.setArray(
                    2,
                    connection.createArrayOf(
                            "bool", names.stream().map(shared::contains).toArray(Boolean[]::new)));
            statement.setInt(3, PostgreSqlSession.pidAtLogin(connection));
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                List<String> busy = new ArrayList<>(0);
                for (Integer position : (Integer[]) row.getArray(1).getArray()) {
                    busy.add(names.get(position - 1));
                }
                return new Reply(busy, row.getBoolean(2), row.getBoolean(3));
            }
        }
    }

    private static long numberOf(String name) {
        return PostgreSqlSession.lockNumber(name.substring(name.lastIndexOf(':') + 1));
    }

    /** The lock table serves all the server's databases, and even logins fail when it is full. */
    private static void requireRoom(Connection connection, int wanted) throws SQLException {
        try (Statement statement = Dialect.plainStatement(connection);
                ResultSet row =
                        statement.executeQuery("SELECT count(*), current_setting('max_locks_per_transaction')::bigint"
                                + " * current_setting('max_connections')::bigint / 2" + PostgreSqlSession.LOCK_TABLE)) {
            row.next();
            if (row.getLong(1) + wanted > row.getLong(2)) {
                throw new SQLException(
                        "PostgreSQL's lock table has " + row.getLong(1) + " entries in use, and " + wanted
                                + " more guards would pass half of its size, " + row.getLong(2)
                                + ". Take fewer keys in one transaction, or raise max_locks_per_transaction.",
                        "53200");
            }
        }
    }

    private record Reply(List<String> busy, boolean direct, boolean oneSnapshot) {}
}
