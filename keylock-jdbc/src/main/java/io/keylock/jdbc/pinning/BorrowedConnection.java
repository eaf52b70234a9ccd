package io.keylock.jdbc.pinning;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.transaction.PoolHooks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One stay of a connection outside its pool. It has any number of pins, all of one thread or call at a time, and at most one borrower. It
 * ends when it has neither.
 *
 * <p>A borrower may close its handle on another thread, so the monitor guards the counts. It is never held during a
 * call to the connection.
 */
final class BorrowedConnection {
    final Connection connection;
    final PoolDefaults defaults;

    @GuardedBy("this")
    private int pins;

    @GuardedBy("this")
    private boolean lent;

    @GuardedBy("this")
    private boolean ended;

    @GuardedBy("this")
    private boolean watched;

    /** Releases that wait for the borrower's streamed result or aborted transaction to end. */
    @GuardedBy("this")
    private final List<Runnable> deferred = new ArrayList<>(0);

    private volatile boolean discarded;

    volatile @Nullable Supervisor supervisor;

    BorrowedConnection(Connection connection, PoolDefaults defaults) {
        this.connection = connection;
        this.defaults = defaults;
    }

    /** True for the first pin. */
    synchronized boolean pin() throws SQLException {
        if (ended) {
            throw new SQLException("This thread's connection was closed by another thread", "08003");
        }
        return ++pins == 1;
    }

    synchronized boolean mayHaveLocks() {
        return pins > 0 || !deferred.isEmpty();
    }

    /** True the first time. */
    synchronized boolean watchOnce() {
        boolean first = !watched;
        watched = true;
        return first;
    }

    boolean isStreaming() {
        try {
            return Dialects.hasOpenStream(connection);
        } catch (SQLException | RuntimeException closed) {
            return false;
        }
    }

    /** A commit shows that the session's locks have stood, but PostgreSQL's driver sends none for an empty transaction. */
    void beforeCommit() throws SQLException {
        if (mayHaveLocks()
                && PostgreSqlSession.stateOf(connection) == PostgreSqlSession.State.IDLE
                && !connection.isValid(Silence.LONGEST_MILLIS / 1000)) {
            discard();
            throw new SQLException("The connection has ended, and its locks with it", "08003");
        }
    }

    boolean takesStatements() {
        try {
            return !isStreaming() && PostgreSqlSession.stateOf(connection) != PostgreSqlSession.State.FAILED;
        } catch (SQLException closed) {
            return true;
        }
    }

    /** False if there is no borrower whose stream could end. */
    synchronized boolean defer(Runnable release) {
        return lent && deferred.add(release);
    }

    /** Call it when a result or a transaction may have ended. */
    void resultEnded() {
        if (hasDeferred() && takesStatements()) {
            runDeferred();
        }
    }

    private synchronized boolean hasDeferred() {
        return !deferred.isEmpty();
    }

    private void runDeferred() {
        List<Runnable> due;
        synchronized (this) {
            due = List.copyOf(deferred);
            deferred.clear();
        }
        due.forEach(Runnable::run);
    }

    synchronized boolean isLastPin() {
        return pins == 1;
    }

    /** Whether it would return to its pool in good order, but for one pin. */
    boolean isKeptByOnePin() {
        synchronized (this) {
            if (pins != 1 || lent || discarded || supervisor != null) {
                return false;
            }
        }
        try {
            return !connection.isClosed() && takesStatements();
        } catch (SQLException broken) {
            return false;
        }
    }

    void unpin() throws SQLException {
        boolean last;
        synchronized (this) {
            last = --pins == 0 && !lent;
            ended = last;
        }
        if (last) {
            end();
        }
    }

    synchronized void lend() {
        lent = true;
    }

    synchronized boolean isLent() {
        return lent;
    }

    void giveBack() throws SQLException {
        boolean last;
        while (true) {
            synchronized (this) {
                if (deferred.isEmpty()) {
                    lent = false;
                    last = pins == 0;
                    ended = last;
                    break;
                }
            }
            runDeferred();
        }
        if (last) {
            end();
        }
    }

    void discard() {
        discarded = true;
        PoolHooks.abort(connection);
    }

    /** Returns the connection to its pool, once nobody has it. */
    void end() throws SQLException {
        if (!discarded) {
            connection.close();
            return;
        }
        try (connection) {
            PoolHooks.evict(connection);
        } catch (SQLException | RuntimeException expected) {
            // A pool may fail to reset a connection that has ended.
        }
    }
}
