package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** What locks and commit guards both need of a session on PostgreSQL. Nothing here sends a statement. */
public final class PostgreSqlSession {
    /** A FROM clause for what takes room in the server's lock table. Predicate locks have a table of their own. */
    public static final String LOCK_TABLE = " FROM pg_locks WHERE NOT fastpath AND mode <> 'SIReadLock'";

    private static final String DRIVER = "org.postgresql.core.BaseConnection";
    private static final Driver STATE = new Driver(DRIVER, "getTransactionState");
    private static final Driver PID = new Driver(DRIVER, "getBackendPID");

    /** The session's transaction, as the server's last reply showed it. */
    public enum State {
        /** None has begun on the server: the driver sends BEGIN with the first statement. */
        IDLE,
        /** One has begun, and may have its snapshot. Also the careful answer for an unknown driver. */
        OPEN,
        /** A statement has failed, so that the server takes no other, and answers a COMMIT by rolling back. */
        FAILED
    }

    private PostgreSqlSession() {}

    /** The state of the connection's transaction. */
    public static State stateOf(Connection connection) throws SQLException {
        return STATE.ask(connection) instanceof Enum<?> state ? State.valueOf(state.name()) : State.OPEN;
    }

    /** The process id given at login, or 0 for an unknown driver. A pooler makes one up, unlike {@code pg_backend_pid()}. */
    public static int pidAtLogin(Connection connection) throws SQLException {
        return PID.ask(connection) instanceof Integer pid ? pid : 0;
    }

    /** Runs statements without beginning the caller's transaction, since any statement in it would fix its snapshot. */
    public static <T> T beforeTransaction(Connection connection, Silence.Work<T> work) throws SQLException {
        return stateOf(connection) == State.IDLE ? AutoCommit.during(connection, work) : work.run();
    }

    /** The number of an advisory lock, in format 1: the first 64 bits of a digest in hexadecimal. */
    public static long lockNumber(String digest) {
        return Long.parseUnsignedLong(digest, 0, 16, 16);
    }

    /**
     * A select list that has the server end the session about a lease after its client's host has vanished. The operating
     * system of a living client answers the probes, however slow the client is.
     *
     * @param local true if it is to end with the transaction
     */
    public static String keepAlives(Duration lease, boolean local) {
        long interval = Math.max(1, lease.toSeconds() / 10);
        long idle = Math.max(1, lease.toSeconds() - 5 * interval);
        return ("set_config('tcp_keepalives_idle', '%2$s', %1$s), set_config('tcp_keepalives_interval', '%3$s', %1$s),"
                        + " set_config('tcp_keepalives_count', '5', %1$s), set_config('tcp_user_timeout', '%4$s', %1$s),"
                        + " set_config('client_connection_check_interval', '1000', %1$s)")
                .formatted(local, idle, interval, lease.toMillis());
    }
}
