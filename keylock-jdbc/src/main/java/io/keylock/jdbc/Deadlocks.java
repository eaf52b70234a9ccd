package io.keylock.jdbc;

import io.keylock.KeyLockDeadlockException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.transaction.TransactionSystemException;

/**
 * Recognizes a database deadlock, a row-lock timeout and a cycle of keys. Their Java type differs by driver, version
 * and layer, so this goes by what the database said.
 */
final class Deadlocks {

    /** Deadlock or serialization failure; PostgreSQL's deadlock and lock timeout. */
    private static final Set<String> STATES = Set.of("40001", "40P01", "55P03");

    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;
    private static final int MYSQL_DEADLOCK = 1213;

    /** MariaDB's serialization failure, under innodb_snapshot_isolation. */
    private static final int MARIADB_RECORD_CHANGED = 1020;

    private static final int H2_LOCK_TIMEOUT = 50200;

    private Deadlocks() {}

    static boolean isDeadlock(Throwable failure) {
        if (failure instanceof SQLException sql) {
            int code = sql.getErrorCode();
            return (sql.getSQLState() != null && STATES.contains(sql.getSQLState()))
                    || code == MYSQL_LOCK_WAIT_TIMEOUT
                    || code == MYSQL_DEADLOCK
                    || code == MARIADB_RECORD_CHANGED
                    || code == H2_LOCK_TIMEOUT;
        }
        return failure instanceof PessimisticLockingFailureException
                || (failure instanceof KeyLockDeadlockException deadlock && deadlock.isCycle());
    }

    /** Whether the failure, or anything that led to it, passes the test. */
    static boolean anyCause(Throwable failure, Predicate<Throwable> test) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Throwable> pending = new ArrayDeque<>();
        for (Throwable next = failure; next != null; next = pending.poll()) {
            if (!seen.add(next)) {
                continue;
            }
            if (test.test(next)) {
                return true;
            }
            offer(pending, next.getCause());
            if (next instanceof SQLException sql) {
                offer(pending, sql.getNextException());
            } else if (next instanceof TransactionSystemException overriding) {
                // A deadlock takes the savepoints with it, and the failed rollback to one then hides the deadlock.
                offer(pending, overriding.getApplicationException());
            }
        }
        return false;
    }

    private static void offer(Deque<Throwable> pending, @Nullable Throwable cause) {
        if (cause != null) {
            pending.add(cause);
        }
    }
}
