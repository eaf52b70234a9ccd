package io.keylock.jdbc.session;

import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.LockRequest;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** One question to a server that may have fallen silent. */
public final class Exchange {
    private interface Work<T> {
        T on(Statement statement) throws SQLException;
    }

    private final PinnedConnection pin;
    private final int silenceMillis;
    private volatile @Nullable Statement running;
    private volatile boolean cancelled;

    Exchange(PinnedConnection pin, int silenceMillis) {
        this.pin = pin;
        this.silenceMillis = silenceMillis;
    }

    /** For a statement that does not wait. */
    static Exchange within(LockRequest request, PinnedConnection pin) {
        return new Exchange(pin, Silence.millisWithin(request.remaining()));
    }

    /** For a statement that does not wait, outside any call's deadline. */
    public static Exchange patient(PinnedConnection pin) {
        return new Exchange(pin, Silence.LONGEST_MILLIS);
    }

    /** The connection that is asked. */
    public PinnedConnection pin() {
        return pin;
    }

    /** Runs a query whose row has an {@link Answer}'s result, holder, 1 if the server is writable, and session. */
    public Answer query(String select) throws SQLException {
        return run(statement -> {
            try (ResultSet row = statement.executeQuery(select)) {
                row.next();
                return new Answer(
                        String.valueOf(row.getString(1)), row.getLong(2), "", row.getLong(3) == 1, row.getLong(4));
            }
        });
    }

    /** Runs work that calls {@link #value}, and ends the connection if it takes too long. */
    public <T> T bounded(Silence.Work<T> work) throws SQLException {
        return Silence.bound(pin.connection(), silenceMillis, pin::discard, work);
    }

    /** As {@link #bounded}, but cheaper. Only for a driver's own connection without TLS. */
    public <T> T boundedBySocket(Connection own, Silence.Work<T> work) throws SQLException {
        return Silence.boundBySocket(own, silenceMillis, pin::discard, work);
    }

    /** Runs prepared statements, and returns the first value of the last result, or an empty text. */
    public String value(String sql, Object... parameters) throws SQLException {
        return value(false, sql, parameters);
    }

    /** As {@link #value}, for statements that wait, and that the caller may cancel. */
    public String awaitValue(String sql, Object... parameters) throws SQLException {
        return value(true, sql, parameters);
    }

    private String value(boolean waits, String sql, Object[] parameters) throws SQLException {
        try (PreparedStatement statement = pin.connection().prepareStatement(sql)) {
            statement.setFetchSize(0);
            bind(statement, parameters);
            running = waits ? statement : null;
            String value = null;
            for (boolean rows = statement.execute();
                    rows || statement.getUpdateCount() != -1;
                    rows = statement.getMoreResults()) {
                if (rows) {
                    ResultSet row = statement.getResultSet();
                    value = row.next() ? row.getString(1) : null;
                }
            }
            return value == null ? "" : value;
        } finally {
            running = null;
        }
    }

    /** As {@link #value}, for one statement that counts rows. */
    public int update(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = pin.connection().prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }

    void execute(String sql) throws SQLException {
        run(statement -> statement.execute(sql));
    }

    /** False if it was declined. */
    boolean attempt(String sql, Liveness liveness) throws SQLException {
        try {
            return bounded(() -> {
                liveness.execute(pin.connection(), sql);
                return true;
            });
        } catch (SQLException failure) {
            if (liveness.isDeclined(failure)) {
                return false;
            }
            throw failure;
        }
    }

    /** Whether the caller has to leave, so that a wait of several statements must not send another. */
    public boolean isCancelled() {
        return cancelled;
    }

    /** From another thread. It does not stop a statement that has not begun. */
    void cancel() {
        cancelled = true;
        Statement statement = running;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException | RuntimeException endedOrUnreachable) {
            // The caller goes by whether the statement ends.
        }
    }

    private <T> T run(Work<T> work) throws SQLException {
        Connection connection = pin.connection();
        return bounded(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                // Through a cursor, a wait that runs out breaks the connection.
                statement.setFetchSize(0);
                running = statement;
                return work.on(statement);
            } finally {
                running = null;
            }
        });
    }
}
