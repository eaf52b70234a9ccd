package io.keylock.jdbc.dialect;

import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Bounds KeyLock's own statements on a server that may have fallen silent. */
public final class Silence {
    /** How long the server may stay silent before the link counts as dead, whatever the pool's socket timeout. */
    public static final int LONGEST_MILLIS = 5_000;

    /** It leaves time to end the call within a second. */
    public static final int PAST_DEADLINE_MILLIS = 800;

    private static final int SOCKET_TIMEOUT_LATER_MILLIS = 150;

    /** Statements on one connection. */
    public interface Work<T> {
        /** Sends them. */
        T run() throws SQLException;
    }

    private interface Restore extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private Silence() {}

    /** The bound for a statement that does not wait, in a call that has so much left of its own wait. */
    public static int millisWithin(Duration remaining) {
        return remaining.compareTo(Duration.ofMillis(LONGEST_MILLIS - PAST_DEADLINE_MILLIS)) >= 0
                ? LONGEST_MILLIS
                : (int) Math.max(0, remaining.toMillis()) + PAST_DEADLINE_MILLIS;
    }

    /**
     * A socket timeout alone is not enough: closing a TLS socket after one waits just as long again.
     *
     * @param abort ends the connection, from any thread and perhaps twice
     */
    public static <T> T bound(Connection connection, int millis, Runnable abort, Work<T> work) throws SQLException {
        Restore usual = setSocketTimeout(connection, millis + SOCKET_TIMEOUT_LATER_MILLIS);
        AtomicBoolean settled = new AtomicBoolean();
        Alarm watch = Alarm.after(millis, () -> {
            if (settled.compareAndSet(false, true)) {
                Daemons.run(abort);
            }
        });
        T result;
        try (usual) {
            result = work.run();
        } catch (SQLException | RuntimeException failure) {
            if (settled.getAndSet(true)) {
                throw giveUp(abort, millis, failure);
            }
            throw failure;
        } finally {
            watch.cancel();
        }
        if (settled.getAndSet(true)) {
            throw giveUp(abort, millis, null);
        }
        return result;
    }

    /** As {@link #bound}, with no timer. It is enough without TLS, if the driver closes a connection that has timed out. */
    public static <T> T boundBySocket(Connection connection, int millis, Runnable abort, Work<T> work)
            throws SQLException {
        Restore usual = setSocketTimeout(connection, millis);
        try (usual) {
            return work.run();
        } catch (SQLException failure) {
            if (failure.getCause() instanceof SocketTimeoutException) {
                throw giveUp(abort, millis, failure);
            }
            throw failure;
        }
    }

    private static Restore setSocketTimeout(Connection connection, int millis) throws SQLException {
        try {
            int usual = connection.getNetworkTimeout();
            connection.setNetworkTimeout(Runnable::run, millis);
            return () -> connection.setNetworkTimeout(Runnable::run, usual);
        } catch (SQLFeatureNotSupportedException leftToTheWatch) {
            return () -> {};
        }
    }

    /** The watch may not have aborted yet, and the connection must not be used or lent in the meantime. */
    private static SQLException giveUp(Runnable abort, int millis, @Nullable Exception cause) {
        abort.run();
        return new SQLException("The server did not answer within " + millis + " ms", "08S01", cause);
    }
}
