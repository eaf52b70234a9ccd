package io.keylock.postgresql;

import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.session.Answer;
import io.keylock.spi.KeyDigest;
import io.keylock.spi.LockMode;
import java.sql.SQLException;
import java.util.List;

/** A key's lock, its commit guard and the first slot of its permits, by their numbers in format 1, and how they are taken. */
record AdvisoryLock(long number, long guard, long slots) {
    private static final int DIGEST_DIGITS = 32;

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

    static AdvisoryLock of(String namespace, String key, String guardName) {
        String digest = KeyDigest.of(namespace, key);
        return new AdvisoryLock(
                PostgreSqlSession.lockNumber(digest),
                PostgreSqlSession.lockNumber(guardName.substring(guardName.length() - DIGEST_DIGITS)),
                PostgreSqlSession.lockNumber(digest.substring(DIGEST_DIGITS / 2)));
    }

    static boolean needsSlot(LockMode mode) {
        return !mode.isExclusive() && !mode.isShared();
    }

    /** A slot's number is the first one's, XOR its index. */
    boolean isSlot(long other, int permits) {
        long index = other ^ slots;
        return index >= 0 && index < permits;
    }

    /** The lock for which those line up who wait for one of so many permits. */
    long queue(int permits) {
        return slots ^ -permits;
    }

    ServerLock in(LockMode mode) {
        return new ServerLock(number, !mode.isExclusive());
    }

    Taken take(ServerSession session, LockMode mode, long waitMillis) throws SQLException {
        String outcome;
        try {
            outcome = ask(session, mode, waitMillis);
        } catch (SQLException failure) {
            undo(session, mode, failure);
            throw failure;
        }
        if (!outcome.startsWith("1")) {
            return new Taken(Holders.of(session, this, outcome.equals("2")), List.of());
        }
        return new Taken(
                Answer.of("1"),
                needsSlot(mode)
                        ? List.of(new ServerLock(Long.parseLong(outcome.substring(2)), false), in(mode))
                        : List.of(in(mode)));
    }

    private String ask(ServerSession session, LockMode mode, long waitMillis) throws SQLException {
        if (needsSlot(mode)) {
            return Permits.ask(session, this, mode.capacity(), waitMillis);
        }
        return waitMillis == 0
                ? session.apart(texts(mode).attempt, number, guard, number)
                : session.awaitApart(
                        texts(mode).await, Long.toString(number), Long.toString(waitMillis), number, guard, number);
    }

    /** A statement that is stopped may have got the lock first. */
    private void undo(ServerSession session, LockMode mode, SQLException failure) {
        try {
            if (!session.held().contains(number)) {
                if (needsSlot(mode)) {
                    Permits.undo(session, this, mode.capacity());
                }
                session.apart(texts(mode).undo, number, number);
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
