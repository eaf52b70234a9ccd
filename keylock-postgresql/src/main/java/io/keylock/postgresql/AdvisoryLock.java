package io.keylock.postgresql;

import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.session.Answer;
import io.keylock.spi.KeyDigest;
import java.sql.SQLException;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A key's lock and its commit guard, by their numbers in format 1, and the statements on them. */
record AdvisoryLock(long number, long guard) {
    private static final int DIGEST_DIGITS = 32;

    /** For a guard that was busy a moment ago. No process has that id. */
    private static final long UNKNOWN = Integer.MAX_VALUE;

    /** 0 if busy, 1 if taken, 2 if guarded. The guard is looked at second, when no earlier holder can still take it and commit. */
    private static final String TAKE = "CASE WHEN NOT pg_try_advisory_lock(%1$s) THEN 0"
            + " WHEN pg_try_advisory_xact_lock_shared(%2$s) THEN 1 ELSE 2 * pg_advisory_unlock(%1$s)::int END";

    private static final String TRY = "SELECT " + TAKE.formatted("?", "?");

    /**
     * A wait for a session's lock can fail and still get it, so this waits for the transaction's, which a rollback undoes.
     * An error that is caught is not logged. The key is passed as a setting, so that the block's text is always the same.
     */
    private static final String WAIT = "SET LOCAL statement_timeout = 0;"
            + " SELECT set_config('keylock.key', ?, true), set_config('keylock.wait', ?, true);"
            + " DO $$ BEGIN PERFORM set_config('lock_timeout', current_setting('keylock.wait'), true);"
            + " PERFORM pg_advisory_xact_lock(current_setting('keylock.key')::bigint);"
            + " PERFORM set_config('lock_timeout', '0', true);"
            + " EXCEPTION WHEN lock_not_available OR query_canceled THEN NULL; END $$; " + TRY;

    private static final String FIRST_NOT_TAKEN =
            "SELECT i FROM unnest(?::bigint[], ?::bigint[]) WITH ORDINALITY u(k, g, i)" + " WHERE "
                    + TAKE.formatted("k", "g") + " <> 1 LIMIT 1";

    private static final String FOR_EACH =
            "SELECT string_agg((%s)::int::text, '' ORDER BY i) FROM unnest(?::bigint[]) WITH ORDINALITY u(k, i)";

    /** Only an unlock tells without reading the whole lock table. The transaction's lock bridges the gap. */
    private static final String ARE_HELD = FOR_EACH.formatted("CASE WHEN NOT pg_try_advisory_xact_lock(k) THEN false"
            + " WHEN pg_advisory_unlock(k) THEN pg_try_advisory_lock(k) ELSE false END");

    private static final String RELEASE_ALL = FOR_EACH.formatted("pg_advisory_unlock(k)");

    private static final String GRANTED = " FROM pg_locks l WHERE locktype = 'advisory' AND granted AND objsubid = 1"
            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
            + " AND ((classid::bigint << 32) | objid::bigint) = ?";

    private static final String HOLDER =
            "SELECT concat(pid, ' ', (SELECT application_name FROM pg_stat_get_activity(l.pid)))" + GRANTED
                    + " AND pid <> pg_backend_pid() LIMIT 1";

    private static final String UNDO = "SELECT pg_advisory_unlock(?)" + GRANTED + " AND pid = pg_backend_pid()";

    static AdvisoryLock of(String namespace, String key, String guardName) {
        return new AdvisoryLock(
                PostgreSqlSession.lockNumber(KeyDigest.of(namespace, key)),
                PostgreSqlSession.lockNumber(guardName.substring(guardName.length() - DIGEST_DIGITS)));
    }

    Answer take(ServerSession session, long waitMillis) throws SQLException {
        String outcome;
        try {
            outcome = waitMillis == 0
                    ? session.apart(TRY, number, guard, number)
                    : session.awaitApart(WAIT, Long.toString(number), Long.toString(waitMillis), number, guard, number);
        } catch (SQLException failure) {
            undo(session, failure);
            throw failure;
        }
        return outcome.equals("1") ? Answer.of(outcome) : holder(session, outcome.equals("2"));
    }

    /** A statement that is stopped may have got the lock first. */
    private void undo(ServerSession session, SQLException failure) {
        try {
            if (!session.held().contains(number)) {
                session.apart(UNDO, number, number);
                return;
            }
        } catch (SQLException unknown) {
            failure.addSuppressed(unknown);
        }
        session.exchange.pin().discard();
    }

    Answer holder(ServerSession session, boolean ofGuard) throws SQLException {
        String[] found = session.apart(HOLDER, ofGuard ? guard : number).split(" ", 2);
        long pid = !found[0].isEmpty() ? Long.parseLong(found[0]) : ofGuard ? UNKNOWN : Answer.NOBODY;
        return new Answer("0", ofGuard ? -pid : pid, found.length > 1 ? found[1] : "", true, Answer.NOBODY);
    }

    String describe(Answer answer) {
        long pid = Math.abs(answer.holder());
        return (pid == UNKNOWN ? "a PostgreSQL session" : "PostgreSQL pid " + pid) + " ("
                + (answer.application().isEmpty() ? "" : "application '" + answer.application() + "', ")
                + (answer.holder() < 0 ? "commit guard " + guard : "advisory lock " + number) + ")";
    }

    /** Takes them in order up to the first that is busy or guarded, and returns how many it took. */
    static int takeFree(ServerSession session, List<AdvisoryLock> locks) throws SQLException {
        String first = session.apart(FIRST_NOT_TAKEN, numbers(locks), array(locks, AdvisoryLock::guard));
        return first.isEmpty() ? locks.size() : Integer.parseInt(first) - 1;
    }

    static String areHeld(ServerSession session, List<AdvisoryLock> locks) throws SQLException {
        return session.apart(ARE_HELD, numbers(locks));
    }

    static String release(ServerSession session, List<AdvisoryLock> locks) throws SQLException {
        return locks.size() == 1
                ? session.exchange.value("SELECT pg_advisory_unlock(?)::int", locks.get(0).number)
                : session.exchange.value(RELEASE_ALL, numbers(locks));
    }

    /** As the text of an array. */
    static String numbers(List<AdvisoryLock> locks) {
        return array(locks, AdvisoryLock::number);
    }

    private static String array(List<AdvisoryLock> locks, ToLongFunction<AdvisoryLock> part) {
        return locks.stream().mapToLong(part).mapToObj(Long::toString).collect(Collectors.joining(",", "{", "}"));
    }
}
