package io.keylock.postgresql;

import java.sql.SQLException;
import java.util.List;

/**
 * The statements that take one of a key's permits: its lock in shared mode, and the first free one of so many slots.
 *
 * <p>The server cannot wait for any one of several locks. So waiters line up for one more lock, the queue, and the first in
 * line watches the slots. Nobody takes a slot past it. Each number of permits has its own queue, so that a waiter with
 * few does not hold up a caller with more.
 */
final class Permits {
    /** The slots, in order and only as far as they are read. A session would get its own again, so it skips those. */
    private static final String FIRST_FREE = " FROM (SELECT slots # generate_series(0, permits - 1) AS slot) s"
            + " WHERE CASE WHEN slot = ANY (own) THEN false ELSE %s(slot) END LIMIT 1";

    /** 0 if busy, 1 and the slot if taken, 2 if guarded. */
    private static final String TRY = "SELECT CASE WHEN NOT pg_try_advisory_lock_shared(k) THEN '0'"
            + " WHEN NOT pg_try_advisory_xact_lock_shared(g) THEN (2 * pg_advisory_unlock_shared(k)::int)::text"
            + " ELSE COALESCE(CASE WHEN pg_try_advisory_xact_lock_shared(queue) THEN (SELECT '1 ' || slot"
            + FIRST_FREE.formatted("pg_try_advisory_lock") + ") END, (0 * pg_advisory_unlock_shared(k)::int)::text) END"
            + " FROM (SELECT ?::bigint k, ?::bigint g, ?::bigint queue, ?::bigint slots, ?::int permits,"
            + " ?::bigint[] own) p";

    /**
     * Waits as {@link Taking} does, with locks of the transaction. It takes the queue in shared mode too, since the
     * try asks for that, and only a mode that is held is sure to be granted past other waiters.
     */
    private static final String WAIT = """
            SET LOCAL statement_timeout = 0;
            SELECT set_config('keylock.key', ?, true), set_config('keylock.wait', ?, true),
              set_config('keylock.queue', ?, true), set_config('keylock.slots', ?, true),
              set_config('keylock.permits', ?, true), set_config('keylock.own', ?, true);
            DO $$ DECLARE
              queue bigint := current_setting('keylock.queue');
              slots bigint := current_setting('keylock.slots');
              permits int := current_setting('keylock.permits');
              own bigint[] := current_setting('keylock.own');
              due timestamptz := clock_timestamp() + current_setting('keylock.wait')::int * interval '1 ms';
              pause float8 := 0.0005;
            BEGIN
              PERFORM set_config('lock_timeout', current_setting('keylock.wait'), true);
              PERFORM pg_advisory_xact_lock_shared(current_setting('keylock.key')::bigint);
              PERFORM set_config('lock_timeout',
                greatest(1, 1000 * extract(epoch FROM due - clock_timestamp()))::int::text, true);
              PERFORM pg_advisory_xact_lock(queue);
              PERFORM pg_advisory_xact_lock_shared(queue);
              PERFORM set_config('lock_timeout', '0', true);
              LOOP
                PERFORM slot %s;
                EXIT WHEN FOUND OR clock_timestamp() >= due;
                PERFORM pg_sleep(pause);
                pause := least(pause * 1.1, 0.01);
              END LOOP;
            EXCEPTION WHEN lock_not_available OR query_canceled THEN NULL; END $$;
            """.formatted(FIRST_FREE.formatted("pg_try_advisory_xact_lock")) + TRY;

    private static final String UNDO = "SELECT count(pg_advisory_unlock(" + Holders.NUMBER + "))" + Holders.GRANTED
            + " AND pid = pg_backend_pid() AND (" + Holders.NUMBER + " # ?) BETWEEN 0 AND ?";

    private Permits() {}

    static String ask(ServerSession session, AdvisoryLock lock, int permits, long waitMillis) throws SQLException {
        long queue = lock.queue(permits);
        List<Long> held = session.held().matching(number -> lock.isSlot(number, permits));
        String own = ServerLock.array(held, number -> number);
        if (waitMillis == 0) {
            return session.apart(TRY, lock.number(), lock.guard(), queue, lock.slots(), permits, own);
        }
        return session.awaitApart(
                WAIT,
                Long.toString(lock.number()),
                Long.toString(waitMillis),
                Long.toString(queue),
                Long.toString(lock.slots()),
                Integer.toString(permits),
                own,
                lock.number(),
                lock.guard(),
                queue,
                lock.slots(),
                permits,
                own);
    }

    /** Frees whichever slot the session has. */
    static void undo(ServerSession session, AdvisoryLock lock, int permits) throws SQLException {
        session.apart(UNDO, lock.slots(), permits - 1);
    }
}
