package io.keylock.jdbc.dialect;

import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Commit guards as advisory locks of the transaction, which neither a pool nor a pooler can leak. That of a reader or of
 * a permit is shared, and one of N permits also has one of N slots.
 *
 * <p>Behind a pooler the server's keep-alives reach only the pooler, and a limit on idling would end a slow body. So there
 * a guard is only passed at first, and is held, with such a limit, from the last check until the commit.
 */
final class PostgreSqlGuards implements TransactionLocks {
    /** A quarter of the room that a server has by default for each connection. So many need no look at its table. */
    static final int OWN_SHARE = 16;

    /** The most that the server's lock table should hold. */
    static final String ROOM =
            "current_setting('max_locks_per_transaction')::bigint * current_setting('max_connections')::bigint / 2";

    static final String NO_ROOM =
            " more guards would fill over half of the lock table of PostgreSQL. Take fewer keys in one"
                    + " transaction, or raise max_locks_per_transaction.";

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

    static final int BUSY = -2;
    private static final int DIGEST_DIGITS = 32;

    /** Shared, so that two who pass at once do not take each other for holders. */
    private static final String PASS_SLOT =
            "(CASE WHEN pg_try_advisory_lock_shared(base # slot) THEN pg_advisory_unlock_shared(base # slot) ELSE false END)";

    private static final String HOLD_SLOT = "pg_try_advisory_xact_lock(base # slot)";

    /** What is tried on a guard, and on a slot. */
    record Test(String guard, String slot) {
        static final Test PASSING = new Test(PASS, PASS_SLOT);
        static final Test HOLDING = new Test(HOLD, HOLD_SLOT);
        static final Test HOLDING_IF_DIRECT = new Test(ifDirect(HOLD, PASS), ifDirect(HOLD_SLOT, PASS_SLOT));

        private static String ifDirect(String hold, String pass) {
            return "(CASE WHEN direct THEN " + hold + " ELSE " + pass + " END)";
        }

        /**
         * The slot that it got, or what stands in place of one. A series in a select list is made only as far as it is
         * read. It runs downwards, so that a holder with more permits leaves the low slots to those with fewer.
         */
        String outcome(boolean withSlots) {
            String slots = withSlots
                    ? " WHEN (SELECT " + slot + " FROM (SELECT first_slot AS slot) f WHERE slot >= 0) THEN first_slot"
                            + " WHEN first_slot >= 0 OR slots > 0 THEN COALESCE((SELECT slot FROM"
                            + " (SELECT generate_series(slots - 1, 0, -1) AS slot) g WHERE " + slot + " LIMIT 1), "
                            + BUSY + ")"
                    : "";
            return "CASE WHEN NOT " + guard + " THEN " + BUSY + slots + " ELSE " + NO_SLOT + " END";
        }
    }

    /** The driver asks the server for it, once for each connection. */
    @Override
    public String database(Connection connection) throws SQLException {
        return PostgreSqlSession.beforeTransaction(connection, connection::getCatalog);
    }

    @Override
    public List<String> busy(Connection connection, List<Wanted> locks) throws SQLException {
        return PostgreSqlSession.beforeTransaction(
                connection, () -> ask(connection, locks, Test.PASSING, "").busy());
    }

    @Override
    public Answer take(Connection connection, List<Wanted> locks, int others, Duration lease, Moment moment)
            throws SQLException {
        boolean begins =
                !connection.getAutoCommit() && PostgreSqlSession.stateOf(connection) == PostgreSqlSession.State.IDLE;
        boolean last = moment == Moment.COMMIT;
        Test test = last ? Test.HOLDING : Test.HOLDING_IF_DIRECT;
        String keepAlives = lease.isZero() ? "" : ", " + PostgreSqlSession.keepAlives(lease, true);
        String idleLimit = lease.isZero() || !last ? "" : ", CASE WHEN NOT direct THEN " + idleLimit(lease) + " END";
        List<String> busy = new ArrayList<>(0);
        Map<String, Integer> slots = new HashMap<>(0);
        boolean many = others + entriesFor(locks) > OWN_SHARE;
        Reply reply;
        int from = 0;
        do {
            if (many) {
                requireRoom(connection, entriesFor(locks.subList(from, locks.size())));
            }
            int to = Math.min(locks.size(), from + NAMES_FOR_ONE_LOOK);
            reply = ask(connection, locks.subList(from, to), test, keepAlives + idleLimit);
            busy.addAll(reply.busy());
            slots.putAll(reply.slots());
            from = to;
        } while (from < locks.size());

        Outcome held = begins ? Outcome.HELD : Outcome.HELD_FOR_NOW;
        if (last) {
            return new Answer(busy, slots, held);
        }
        // A statement has its snapshot before its lock. Nothing else is in the transaction yet, so it can begin again.
        if (begins && (!busy.isEmpty() || (reply.oneSnapshot() && moment == Moment.EARLY))) {
            connection.rollback();
            held = Outcome.LEFT_TO_FIRST_USE;
        }
        return new Answer(busy, slots, reply.direct() ? held : Outcome.LEFT_TO_COMMIT);
    }

    private static Reply ask(Connection connection, List<Wanted> locks, Test test, String settings)
            throws SQLException {
        boolean withSlots = locks.stream().anyMatch(Wanted::needsSlot);
        String table = withSlots
                ? "unnest(?::bigint[], ?::boolean[], ?::bigint[], ?::int[], ?::int[]) u(k, shared, base, first_slot, slots)"
                : "unnest(?::bigint[], ?::boolean[]) u(k, shared)";
        try (PreparedStatement statement = connection.prepareStatement("SELECT ARRAY(SELECT " + test.outcome(withSlots)
                + " FROM " + table + "), direct, current_setting('transaction_isolation') NOT LIKE 'read %'" + settings
                + " FROM (SELECT pg_backend_pid() = ? AS direct) s")) {
            statement.setFetchSize(0);
            int next = 1;
            statement.setArray(next++, column(connection, "int8", locks, PostgreSqlGuards::numberOf));
            statement.setArray(next++, column(connection, "bool", locks, Wanted::shared));
            if (withSlots) {
                statement.setArray(next++, column(connection, "int8", locks, PostgreSqlGuards::firstSlotOf));
                statement.setArray(next++, column(connection, "int4", locks, Wanted::firstSlot));
                statement.setArray(next++, column(connection, "int4", locks, Wanted::slots));
            }
            statement.setInt(next, PostgreSqlSession.pidAtLogin(connection));
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                Reply reply = new Reply(new ArrayList<>(0), new HashMap<>(0), row.getBoolean(2), row.getBoolean(3));
                Integer[] outcomes = (Integer[]) row.getArray(1).getArray();
                for (int i = 0; i < outcomes.length; i++) {
                    if (outcomes[i] == BUSY) {
                        reply.busy().add(locks.get(i).name());
                    } else if (outcomes[i] != NO_SLOT) {
                        reply.slots().put(locks.get(i).name(), outcomes[i]);
                    }
                }
                return reply;
            }
        }
    }

    private static Array column(Connection connection, String type, List<Wanted> locks, Function<Wanted, Object> value)
            throws SQLException {
        return connection.createArrayOf(type, locks.stream().map(value).toArray());
    }

    static String idleLimit(Duration lease) {
        return "set_config('idle_in_transaction_session_timeout', '" + lease.toMillis() + "', true)";
    }

    static long numberOf(Wanted lock) {
        return numberAt(lock, 0);
    }

    static long firstSlotOf(Wanted lock) {
        return numberAt(lock, DIGEST_DIGITS / 2);
    }

    /** The first half of the name's digest is the guard's number, and the second that of its slot 0. */
    private static long numberAt(Wanted lock, int digit) {
        return PostgreSqlSession.lockNumber(lock.name().substring(lock.name().length() - DIGEST_DIGITS + digit));
    }

    static int entriesFor(List<Wanted> locks) {
        return locks.stream().mapToInt(lock -> lock.needsSlot() ? 2 : 1).sum();
    }

    /** The lock table serves all the server's databases, and even logins fail when it is full. */
    private static void requireRoom(Connection connection, int wanted) throws SQLException {
        try (Statement statement = Dialect.plainStatement(connection);
                ResultSet row = statement.executeQuery("SELECT count(*), " + ROOM + PostgreSqlSession.LOCK_TABLE)) {
            row.next();
            if (row.getLong(1) + wanted > row.getLong(2)) {
                throw new SQLException(
                        wanted + NO_ROOM + " It has " + row.getLong(1) + " entries in use, and half is "
                                + row.getLong(2) + ".",
                        "53200");
            }
        }
    }

    private record Reply(List<String> busy, Map<String, Integer> slots, boolean direct, boolean oneSnapshot) {}
}
