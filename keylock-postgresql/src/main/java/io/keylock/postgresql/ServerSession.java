package io.keylock.postgresql;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.session.Exchange;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** A connection's session during one exchange: whether it may take locks, and how to ask it unseen by the application. */
final class ServerSession {
    /** A primary becomes a standby only by a restart, so the answers hold for as long as the connection lasts. */
    private static final String FACTS = "SELECT concat_ws(' ', pg_backend_pid(), pg_is_in_recovery(),"
            + " COALESCE((SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()), true),"
            + " current_setting('max_locks_per_transaction'), current_setting('max_connections'))";

    /** For a transaction of KeyLock's own. At a stricter level, work on different keys could fail to serialize. */
    static final String OWN_MODE = "ISOLATION LEVEL READ COMMITTED, READ WRITE";

    private static final Map<BaseConnection, Known> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

    /** What is known of a connection. Whoever has borrowed that may use it. */
    private static final class Known {
        final HeldLocks held = new HeldLocks();
        boolean onPrimary;
        boolean pooled;
        boolean plainSocket;
        int step;
        long mostLocks;
        Duration lease = Duration.ZERO;

        /** False while a rollback may undo them. */
        boolean keepAlivesSettled = true;
    }

    final Exchange exchange;
    private final BaseConnection driver;
    private final Known known;

    ServerSession(Exchange exchange) throws SQLException {
        this.exchange = exchange;
        this.driver = exchange.pin().connection().unwrap(BaseConnection.class);
        this.known = KNOWN.computeIfAbsent(driver, connection -> new Known());
    }

    static boolean hasDriver(Connection connection) throws SQLException {
        return connection.isWrapperFor(BaseConnection.class);
    }

    static SQLException standby() {
        return new SQLException(
                "The server is a standby, so its locks would exclude nobody on the primary. Give KeyLock a"
                        + " pool of connections to the primary (targetServerType=primary).");
    }

    HeldLocks held() {
        return known.held;
    }

    boolean isIdle() {
        return driver.getTransactionState() == TransactionState.IDLE;
    }

    boolean isAborted() {
        return driver.getTransactionState() == TransactionState.FAILED;
    }

    /** An empty statement, which even an aborted transaction answers. */
    boolean isAlive() throws SQLException {
        return exchange.bounded(() -> driver.isValid(0));
    }

    /** Throws unless the session may take another lock. It costs a statement only the first time, and for many locks. */
    void admit(boolean poolerIsNamed, Duration lease) throws SQLException {
        if (isAborted()) {
            throw new SQLException(
                    "An earlier statement has aborted the caller's transaction. Roll it back before taking a key.",
                    "25P02");
        }
        if (!known.onPrimary) {
            learn();
        }
        if (known.pooled && !poolerIsNamed) {
            throw new KeyLockSetupException(
                    "The pool's connections lead to a pooler, such as PgBouncer. If that gives each transaction another"
                            + " session, two callers would hold one key. Its mode cannot be told from here.",
                    "Name its mode: keylock.postgresql.pooler=transaction, where a key covers one transaction, or session."
                            + " Or connect to the server directly.");
        }
        if (!lease.isZero()) {
            if (known.lease.isZero() || lease.compareTo(known.lease) < 0) {
                known.lease = lease;
                known.keepAlivesSettled = false;
            }
            if (!known.keepAlivesSettled) {
                setKeepAlives();
            }
        }
        if (room() == 0) {
            throw new SQLException(
                    "The server's lock table has " + known.mostLocks
                            + " entries or more, and KeyLock leaves the rest to"
                            + " queries and logins. Hold fewer keys at once, or raise max_locks_per_transaction.",
                    "53200");
        }
    }

    /**
     * How many locks the session may take now. The server's table has {@code max_locks_per_transaction} entries for each
     * connection. A session takes half of that unasked, and counts the locks of all sessions before each further half.
     */
    int room() throws SQLException {
        forgetEndedLocks();
        if (known.held.room(known.step) == 0
                && Long.parseLong(ask(() -> apart("SELECT count(*)" + PostgreSqlSession.LOCK_TABLE)))
                        < known.mostLocks) {
            known.held.allow(known.step);
        }
        return known.held.room(known.step);
    }

    void forgetEndedLocks() {
        if (isIdle()) {
            known.held.transactionEnded();
        }
    }

    /** Sets them for good, if they have so far been set only inside transactions. */
    void settleKeepAlives() throws SQLException {
        if (!known.keepAlivesSettled && isIdle()) {
            setKeepAlives();
        }
    }

    /** Runs statements within the exchange's time, and without beginning the caller's transaction. */
    <T> T ask(Silence.Work<T> work) throws SQLException {
        Silence.Work<T> unseen = driver.getAutoCommit() || exchange.pin().supervisor() != null
                ? work
                : () -> PostgreSqlSession.beforeTransaction(driver, work);
        return bounded(unseen);
    }

    /** As {@link #ask}, for work that may begin it. */
    <T> T bounded(Silence.Work<T> work) throws SQLException {
        return known.plainSocket ? exchange.boundedBySocket(driver, work) : exchange.bounded(work);
    }

    /** Runs a query so that neither its failure nor its transaction-level locks reach the caller's transaction. */
    String apart(String query, Object... parameters) throws SQLException {
        return isIdle() && driver.getAutoCommit()
                ? exchange.value(query, parameters)
                : rolledBack(false, query, parameters);
    }

    /** Likewise for statements that wait. Their settings are undone too. */
    String awaitApart(String statements, Object... parameters) throws SQLException {
        return rolledBack(true, statements, parameters);
    }

    /** Runs a query as a transaction of its own, while the session has none. */
    String committed(String query, Object... parameters) throws SQLException {
        return undoneIfFailed(false, "BEGIN " + OWN_MODE + "; " + query + "; COMMIT", "ROLLBACK", parameters);
    }

    private String rolledBack(boolean waits, String statements, Object[] parameters) throws SQLException {
        boolean own = isIdle() && driver.getAutoCommit();
        String end = own ? "ROLLBACK" : "ROLLBACK TO SAVEPOINT keylock; RELEASE SAVEPOINT keylock";
        String sql = (own ? "BEGIN; " : "SAVEPOINT keylock; ") + statements + "; " + end;
        return undoneIfFailed(waits, sql, end, parameters);
    }

    private String undoneIfFailed(boolean waits, String sql, String end, Object[] parameters) throws SQLException {
        try {
            return waits ? exchange.awaitValue(sql, parameters) : exchange.value(sql, parameters);
        } catch (SQLException failure) {
            // Under autosave the driver has rolled back already.
            if (isAborted()) {
                try {
                    exchange.value(end);
                } catch (SQLException broken) {
                    exchange.pin().discard();
                    failure.addSuppressed(broken);
                }
            }
            throw failure;
        }
    }

    private void learn() throws SQLException {
        String[] facts = ask(() -> apart(FACTS)).split(" ", -1);
        if (facts[1].equals("t")) {
            throw standby();
        }
        // A pooler makes up the id that the driver gets at login.
        known.pooled = Integer.parseInt(facts[0]) != driver.getBackendPID();
        known.plainSocket = !known.pooled && facts[2].equals("f");
        int perConnection = Integer.parseInt(facts[3]);
        known.step = perConnection / 2;
        known.mostLocks = perConnection * Long.parseLong(facts[4]) * 3 / 4;
        known.onPrimary = true;
    }

    private void setKeepAlives() throws SQLException {
        boolean lasting = isIdle();
        ask(() -> exchange.value("SELECT " + PostgreSqlSession.keepAlives(known.lease, false)));
        known.keepAlivesSettled = lasting;
    }
}
