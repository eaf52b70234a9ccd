package io.keylock.postgresql;

import io.keylock.jdbc.session.Answer;
import io.keylock.spi.LockMode;
import java.sql.SQLException;
import java.util.List;

/** The statements that take a key's lock, in any mode. */
record Taking(AdvisoryLock lock) {

    /**
     * 0 if busy, 1 if taken, 2 if guarded. The guard is looked at second, when no earlier holder can still take it and commit.
     * It is tried in the key's mode, and only with the key, so those who try it at once never refuse each other.
     */
    private static final String TAKE = "CASE WHEN NOT pg_try_advisory_lock~(%1$s) THEN 0"
            + " WHEN pg_try_advisory_xact_lock~(%2$s) THEN 1 ELSE 2 * pg_advisory_unlock~(%1$s)::int END";

    private static final String TRY = "SELECT " + TAKE.formatted("?", "?");

    /**
     * A wait for a session's lock can fail and still get it, so this waits for the transaction's, which a rollback undoes.
     * An error that is caught is not logged. The key is passed as a setting, so that the block's text is always the same.
     */
    private static final String WAIT = "SET LOCAL statement_timeout = 0;"
            + " SELECT set_config('keylock.key', ?, true), set_config('keylock.wait', ?, true);"
            + " DO $$ BEGIN PERFORM set_config('lock_timeout', current_setting('keylock.wait'), true);"
            + " PERFORM pg_advisory_xact_lock~(current_setting('keylock.key')::bigint);"
            + " PERFORM set_config('lock_timeout', '0', true);"
            + " EXCEPTION WHEN lock_not_available OR query_canceled THEN NULL; END $$; " + TRY;

    private static final String FIRST_NOT_TAKEN =
            "SELECT i FROM unnest(?::bigint[], ?::bigint[]) WITH ORDINALITY u(k, g, i)" + " WHERE "
                    + ServerLock.inMode(TAKE, false).formatted("k", "g") + " <> 1 LIMIT 1";

    private static final String UNDO = "SELECT pg_advisory_unlock~(?)" + Holders.GRANTED + " AND " + Holders.NUMBER
            + " = ? AND pid = pg_backend_pid()";

    private static final Texts EXCLUSIVE = Texts.of(false);
    private static final Texts SHARED = Texts.of(true);

    private record Texts(String attempt, String await, String undo) {
        static Texts of(boolean shared) {
            return new Texts(
                    ServerLock.inMode(TRY, shared), ServerLock.inMode(WAIT, shared), ServerLock.inMode(UNDO, shared));
        }
    }

    /** An answer, and the locks that came with it. */
    record Taken(Answer answer, List<ServerLock> locks) {}

    Taken take(ServerSession session, LockMode mode, long waitMillis) throws SQLException {
        String outcome;
        try {
            outcome = ask(session, mode, waitMillis);
        } catch (SQLException failure) {
            undo(session, mode, failure);
            throw failure;
        }
        if (!outcome.startsWith("1")) {
            return new Taken(Holders.of(session, lock, outcome.equals("2")), List.of());
        }
        return new Taken(
                Answer.of("1"),
                AdvisoryLock.needsSlot(mode)
                        ? List.of(new ServerLock(Long.parseLong(outcome.substring(2)), false), lock.in(mode))
                        : List.of(lock.in(mode)));
    }

    private String ask(ServerSession session, LockMode mode, long waitMillis) throws SQLException {
        if (AdvisoryLock.needsSlot(mode)) {
            return Permits.ask(session, lock, mode.capacity(), waitMillis);
        }
        return waitMillis == 0
                ? session.apart(texts(mode).attempt, lock.number(), lock.guard(), lock.number())
                : session.awaitApart(
                        texts(mode).await,
                        Long.toString(lock.number()),
                        Long.toString(waitMillis),
                        lock.number(),
                        lock.guard(),
                        lock.number());
    }

    /** A statement that is stopped may have got the lock first. */
    private void undo(ServerSession session, LockMode mode, SQLException failure) {
        try {
            if (!session.held().contains(lock.number())) {
                if (AdvisoryLock.needsSlot(mode)) {
                    Permits.undo(session, lock, mode.capacity());
                }
                session.apart(texts(mode).undo, lock.number(), lock.number());
                return;
            }
        } catch (SQLException unknown) {
            failure.addSuppressed(unknown);
        }
        session.exchange.pin().discard();
    }

    /** Takes them exclusively, in order up to the first that is busy or guarded, and returns how many it took. */
    static int takeFree(ServerSession session, List<AdvisoryLock> locks) throws SQLException {
        String first = session.apart(
                FIRST_NOT_TAKEN,
                ServerLock.array(locks, AdvisoryLock::number),
                ServerLock.array(locks, AdvisoryLock::guard));
        return first.isEmpty() ? locks.size() : Integer.parseInt(first) - 1;
    }

    private static Texts texts(LockMode mode) {
        return mode.isExclusive() ? EXCLUSIVE : SHARED;
    }
}
