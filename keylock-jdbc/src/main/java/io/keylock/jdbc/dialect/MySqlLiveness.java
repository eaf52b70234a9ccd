package io.keylock.jdbc.dialect;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Lowers {@code wait_timeout}, and keeps a living session from reaching it by closing a prepared statement that does not
 * exist. That command has no reply and leaves the session as it was, so it can be sent even while a result streams. The
 * driver's own lock keeps it out of a statement in progress.
 */
public final class MySqlLiveness implements Liveness {
    /** It has no state. */
    public static final MySqlLiveness INSTANCE = new MySqlLiveness();

    private static final Driver CONNECTOR_J =
            new Driver("com.mysql.cj.jdbc.JdbcConnection", "getActiveMySQLConnection");
    private static final Driver CONNECTOR_J_ID = new Driver("com.mysql.cj.jdbc.JdbcConnection", "getId");
    private static final byte COM_STMT_CLOSE = 0x19;

    /** A SET gives no row, so it says no by failing. */
    private static final String DECLINE = "(SELECT 1 UNION ALL SELECT 2)";

    private static final int MORE_THAN_ONE_ROW = 1242;
    private static final String OWN = "CAST(COALESCE(@keylock_wait_timeout, @@SESSION.wait_timeout) AS UNSIGNED)";

    private MySqlLiveness() {}

    @Override
    public @Nullable Link linkOf(Connection connection) throws SQLException {
        if (CONNECTOR_J.ask(connection) instanceof Connection own && CONNECTOR_J_ID.ask(own) instanceof Long id) {
            return new Link(own, id, () -> beatConnectorJ(own));
        }
        return null;
    }

    @Override
    public String limit(Duration lease) {
        return limitTo(Long.toString(lease.toSeconds()));
    }

    /** As {@link #limit}, or else {@linkplain #isDeclined declined}. The condition is evaluated once. */
    public String limitIf(String condition, Duration lease) {
        return limitTo(onlyIf(condition, Long.toString(lease.toSeconds())));
    }

    @Override
    public String restore() {
        return restoreTo(OWN);
    }

    /** As {@link #restore}, or else {@linkplain #isDeclined declined}. The condition is evaluated once. */
    public String restoreIf(String condition) {
        return restoreTo(onlyIf(condition, OWN));
    }

    @Override
    public void execute(Connection connection, String sql) throws SQLException {
        if (!(CONNECTOR_J.ask(connection) instanceof Connection own && MySqlPrepared.execute(own, sql))) {
            try (Statement statement = Dialect.plainStatement(connection)) {
                statement.execute(sql);
            }
        }
    }

    @Override
    public boolean isDeclined(SQLException failure) {
        return failure.getErrorCode() == MORE_THAN_ONE_ROW;
    }

    private static String onlyIf(String condition, String value) {
        return "CAST(IF(" + condition + ", " + value + ", " + DECLINE + ") AS UNSIGNED)";
    }

    private static String limitTo(String seconds) {
        return "SET @keylock_wait_timeout = " + OWN + ", SESSION wait_timeout = " + seconds;
    }

    private static String restoreTo(String seconds) {
        return "SET SESSION wait_timeout = " + seconds + ", @keylock_wait_timeout = NULL";
    }

    private static void beatConnectorJ(Connection own) throws Exception {
        Object sender = call(call(call(call(own, "getSession"), "getProtocol"), "getPacketSender"), "undecorateAll");
        Method send = sender.getClass().getMethod("send", byte[].class, int.class, byte.class);
        byte[] packet = {COM_STMT_CLOSE, 0, 0, 0, 0};
        Beat beat = () -> send.invoke(sender, packet, packet.length, (byte) 0);
        Lock lock;
        try {
            lock = (Lock) call(own, "getConnectionLock");
        } catch (NoSuchMethodException beforeVersion9) {
            synchronized (call(own, "getConnectionMutex")) {
                beat.send();
            }
            return;
        }
        sendUnder(lock, beat);
    }

    private static void sendUnder(Lock lock, Beat beat) throws Exception {
        lock.lock();
        try {
            beat.send();
        } finally {
            lock.unlock();
        }
    }

    private static Object call(Object target, String getter) throws ReflectiveOperationException {
        return target.getClass().getMethod(getter).invoke(target);
    }
}
