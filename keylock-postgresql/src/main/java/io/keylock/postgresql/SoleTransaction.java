package io.keylock.postgresql;

import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.pinning.Supervisor;
import io.keylock.jdbc.session.Exchange;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one transaction that keys cover behind a transaction pooler. It is the caller's, or else it begins with the first key
 * and the application's next transaction continues it. Its keys end with it, so no statement may run before the
 * application has joined it, or after its end.
 *
 * <p>A session's lock exists only while the transaction is open. If anything fails then, the connection is ended, since the
 * pooler would lend that lock to other clients.
 */
final class SoleTransaction implements Supervisor {
    private static final String HAND_OVER = "SELECT concat(count("
            + ServerLock.inItsMode("CASE WHEN pg_try_advisory_xact_lock~(k) THEN pg_advisory_unlock~(k) END")
            + "), ' ', pg_is_in_recovery(), ' ', current_setting('transaction_isolation'))" + ServerLock.ROWS;

    private static final String HAND_BACK =
            "SELECT count(" + ServerLock.inItsMode("pg_advisory_lock~(k)") + ")" + ServerLock.ROWS;

    private final PinnedConnection pin;
    private final ServerSession session;
    private final boolean autoCommit;
    private final List<ServerLock> locks = new ArrayList<>();

    /** Those that were set after the last key. A rollback to any other frees a key. */
    private final Set<Savepoint> savepoints = new HashSet<>();

    private int keys;

    /** The application has turned autocommit off, or runs without it. */
    private boolean joined;

    /** It has run one of the application's statements. */
    private boolean used;

    private boolean ended;
    private boolean lost;
    private boolean isolationChanged;

    private SoleTransaction(ServerSession session) throws SQLException {
        this.session = session;
        this.pin = session.exchange.pin();
        this.used = !session.isIdle();
        this.autoCommit = !used && pin.connection().getAutoCommit();
        this.joined = !autoCommit;
    }

    /** The connection's, or a new one. */
    static SoleTransaction on(ServerSession session) throws SQLException {
        PinnedConnection pin = session.exchange.pin();
        if (pin.supervisor() instanceof SoleTransaction open) {
            return open;
        }
        SoleTransaction transaction = new SoleTransaction(session);
        if (transaction.autoCommit) {
            pin.leaveAutoCommit();
        }
        pin.supervise(transaction);
        return transaction;
    }

    /** Turns locks that the session has just taken into the transaction's. */
    void adopt(ServerSession asking, List<ServerLock> taken) throws SQLException {
        try {
            String[] facts =
                    asking.exchange.value(HAND_OVER, ServerLock.arrays(taken)).split(" ", 3);
            if (facts[1].equals("t")) {
                throw ServerSession.standby();
            }
            locks.addAll(taken);
            if (!used && !facts[2].startsWith("read ")) {
                renew(asking.exchange, "");
            }
        } catch (SQLException | RuntimeException failure) {
            pin.discard();
            throw failure;
        }
        keys += taken.size();
        savepoints.clear();
    }

    /** Whether they had stood. The server frees them only with the transaction. */
    boolean release(ServerSession asking, int count) throws SQLException {
        keys -= count;
        return asking.bounded(() -> {
            endUnlessNeeded();
            return !lost;
        });
    }

    /** With no key left, leaves the connection as the application takes it to be. */
    void endUnlessNeeded() throws SQLException {
        if (keys > 0) {
            return;
        }
        pin.supervise(null);
        Connection connection = pin.connection();
        if (connection.isClosed()) {
            lost |= !ended;
        } else if (!joined) {
            connection.rollback();
            connection.setAutoCommit(true);
        } else if (!used && !ended && !connection.getAutoCommit()) {
            connection.rollback();
        }
    }

    boolean isOpen() {
        ended |= session.isIdle();
        return !ended && !lost;
    }

    /** Whether it has nothing in it but the keys. */
    boolean isUnused() {
        return isOpen() && !used;
    }

    /** Commits a query while it {@linkplain #isUnused is unused}, and begins anew as it was. The keys are held throughout. */
    String commitBefore(Exchange exchange, String query, Object[] parameters) throws SQLException {
        try {
            String mode = exchange.value("SELECT concat(current_setting('transaction_isolation'), ', READ ',"
                    + " CASE current_setting('transaction_read_only') WHEN 'on' THEN 'ONLY' ELSE 'WRITE' END)");
            renew(exchange, "SET TRANSACTION " + ServerSession.OWN_MODE + "; ");
            String value = exchange.value(query, parameters);
            renew(exchange, "SET TRANSACTION ISOLATION LEVEL " + mode + "; ");
            return value;
        } catch (SQLException | RuntimeException failure) {
            pin.discard();
            throw failure;
        }
    }

    void requireOpen() throws SQLException {
        if (!isOpen()) {
            throw refusal(lost ? "a rollback to an earlier savepoint has freed it" : "that has ended");
        }
    }

    @Override
    public void beforeStatement() throws SQLException {
        requireOpen();
        if (!joined) {
            throw refusal("this statement is outside any");
        }
        used = true;
    }

    @Override
    public boolean keepsTransaction() {
        return !joined || !used;
    }

    @Override
    public @Nullable Object answer(String method, Object[] arguments) throws SQLException {
        if (!isOpen()) {
            if (!ended && (method.equals("commit") || (method.equals("setAutoCommit") && (boolean) arguments[0]))) {
                requireOpen();
            }
            return isolationChanged && method.equals("setTransactionIsolation") ? null : FORWARD;
        }
        switch (method) {
            case "getAutoCommit" -> {
                return !joined;
            }
            case "setAutoCommit" -> {
                if ((boolean) arguments[0] && !joined) {
                    return null;
                }
                ended = (boolean) arguments[0];
                joined = true;
            }
            case "commit", "rollback" -> {
                if (arguments.length > 0) {
                    lost = !savepoints.contains(arguments[0]);
                } else {
                    ended = true;
                }
            }
            case "setSavepoint" -> {
                beforeStatement();
                Savepoint savepoint = arguments.length == 0
                        ? pin.connection().setSavepoint()
                        : pin.connection().setSavepoint((String) arguments[0]);
                savepoints.add(savepoint);
                return savepoint;
            }
            case "setReadOnly", "setTransactionIsolation" -> {
                // The driver refuses both in an open transaction, and would set the level for other clients too.
                if (!used) {
                    characterize(arguments[0]);
                    return null;
                }
            }
            default -> {}
        }
        return FORWARD;
    }

    private void characterize(Object wanted) throws SQLException {
        Exchange exchange = Exchange.patient(pin);
        try {
            if (wanted instanceof Integer level) {
                isolationChanged = true;
                String name = switch (level) {
                    case Connection.TRANSACTION_SERIALIZABLE -> "SERIALIZABLE";
                    case Connection.TRANSACTION_REPEATABLE_READ -> "REPEATABLE READ";
                    default -> "READ COMMITTED";
                };
                exchange.bounded(() -> renew(exchange, "SET TRANSACTION ISOLATION LEVEL " + name + "; "));
            } else if (wanted.equals(true)) {
                exchange.bounded(() -> exchange.value("SET TRANSACTION READ ONLY"));
            }
        } catch (SQLException | RuntimeException failure) {
            pin.discard();
            throw failure;
        }
    }

    /** Begins anew on the same session and with the same keys, so that the snapshot comes after them. */
    private String renew(Exchange exchange, String settings) throws SQLException {
        Object[] arrays = ServerLock.arrays(locks);
        return exchange.value(
                HAND_BACK + "; COMMIT AND CHAIN; " + settings + HAND_OVER, arrays[0], arrays[1], arrays[0], arrays[1]);
    }

    private static SQLException refusal(String reason) {
        return new SQLException(
                "With keylock.postgresql.pooler=transaction a key covers one transaction, and " + reason
                        + ". Do all database work under the key in one transaction, or give the backend a direct connection.",
                "25000");
    }
}
