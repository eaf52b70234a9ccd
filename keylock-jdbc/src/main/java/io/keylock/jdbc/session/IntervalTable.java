package io.keylock.jdbc.session;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.Intervals;
import io.keylock.spi.KeyDigest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.init.ScriptException;

/**
 * The table of intervals, in format 1. No statement joins the application's transaction, whose snapshot may be old and
 * whose rollback would undo it. So no row stays locked for longer than a statement.
 */
final class IntervalTable implements Intervals {
    private static final System.Logger LOG = System.getLogger(IntervalTable.class.getName());
    private static final Duration KEPT_PAST_ITS_TIME = Duration.ofDays(1);
    private static final Duration BETWEEN_PURGES = Duration.ofMinutes(1);

    /** So many digests fit MySQL's default {@code group_concat_max_len}. */
    private static final int IN_A_PURGE = 30;

    private final PinningDataSource dataSource;
    private final IntervalSql sql;
    private final Function<PinnedConnection, String> namespace;
    private final String script;
    private volatile long nextPurge = System.nanoTime();
    private volatile boolean found;

    IntervalTable(PinningDataSource dataSource, LockSql locks, Function<PinnedConnection, String> namespace) {
        this.dataSource = dataSource;
        this.sql = locks.intervals();
        this.namespace = namespace;
        this.script = "io/keylock/jdbc/interval/schema-" + locks.name() + ".sql";
    }

    /** Throws if the table is missing or unfit. An outage is left for the caller's reading to report. */
    void require(MissingTable remedy) {
        if (found) {
            return;
        }
        SQLException failure = probe();
        if (failure != null && isMissing(failure)) {
            RuntimeException notCreated = null;
            try {
                remedy.create(script);
            } catch (SQLException | ScriptException perhapsByAnotherInstance) {
                notCreated = new IllegalStateException("Could not run " + script, perhapsByAnotherInstance);
            }
            failure = probe();
            if (failure != null && notCreated != null) {
                failure.addSuppressed(notCreated);
            }
        }
        if (failure != null) {
            refuseIfNotSetUp(failure);
        }
    }

    @Override
    public Reading read(String key) throws SQLException {
        try (PinnedConnection pin = pin()) {
            purgeIfDue(pin);
            return read(pin, key);
        } catch (SQLException failure) {
            refuseIfNotSetUp(failure);
            throw failure;
        }
    }

    @Override
    public boolean advance(String key, Reading seen, long notBefore) throws SQLException {
        try (PinnedConnection pin = pin()) {
            Exchange exchange = Exchange.patient(pin);
            String digest = KeyDigest.of(namespace.apply(pin), key);
            String update = "UPDATE " + sql.table(pin) + " SET not_before = ? WHERE key_digest = ? AND not_before = ?";
            // A row that was seen may have been purged since.
            return (seen.notBefore() != NONE && sql.change(exchange, update, notBefore, digest, seen.notBefore()))
                    || sql.change(exchange, sql.insertIfAbsent(sql.table(pin)), digest, notBefore);
        }
    }

    private Reading read(PinnedConnection pin, String key) throws SQLException {
        String times = sql.select(
                Exchange.patient(pin),
                "SELECT CONCAT(COALESCE((SELECT not_before FROM " + sql.table(pin) + " WHERE key_digest = ?), " + NONE
                        + "), ' ', " + sql.now() + ")",
                KeyDigest.of(namespace.apply(pin), key));
        int space = times.indexOf(' ');
        return new Reading(Long.parseLong(times.substring(0, space)), Long.parseLong(times.substring(space + 1)));
    }

    /** Finds old rows without locking any. While it finds a full batch, each reading purges, and so outruns the inserts. */
    private void purgeIfDue(PinnedConnection pin) throws SQLException {
        if (System.nanoTime() - nextPurge < 0) {
            return;
        }
        nextPurge = System.nanoTime() + BETWEEN_PURGES.toNanos();
        Exchange exchange = Exchange.patient(pin);
        String old =
                " FROM " + sql.table(pin) + " WHERE not_before < " + sql.now() + " - " + KEPT_PAST_ITS_TIME.toMillis();
        String joined = sql.select(
                exchange,
                "SELECT " + sql.joinedDigests() + " FROM (SELECT key_digest" + old + " LIMIT " + IN_A_PURGE + ") due");
        if (joined.isEmpty()) {
            return;
        }
        Object[] digests = joined.split(",", -1);
        String marks = String.join(", ", Collections.nCopies(digests.length, "?"));
        try {
            sql.change(exchange, "DELETE" + old + " AND key_digest IN (" + marks + ")", digests);
        } catch (SQLException failure) {
            if (String.valueOf(failure.getSQLState()).startsWith("08")) {
                throw failure;
            }
            LOG.log(System.Logger.Level.WARNING, "Could not delete old rows of " + IntervalSql.TABLE, failure);
            return;
        }
        if (digests.length == IN_A_PURGE) {
            nextPurge = System.nanoTime();
        }
    }

    /** The thread's own connection, or a second one if the application's transaction is in the way. */
    private PinnedConnection pin() throws SQLException {
        boolean callers = dataSource.callerHasConnection();
        PinnedConnection own = dataSource.pin();
        boolean fit = false;
        try {
            fit = !callers || sql.canCommitOn(own);
        } finally {
            if (!fit) {
                own.close();
            }
        }
        try {
            return fit ? own : own.another();
        } catch (SQLException failure) {
            throw new SQLException(
                    "Work that runs once a period was called inside a transaction, so its start is stored on a second"
                            + " connection, and the pool gave none. Call it outside the transaction, or enlarge the pool.",
                    failure.getSQLState(),
                    failure);
        }
    }

    private @Nullable SQLException probe() {
        try (PinnedConnection pin = pin()) {
            read(pin, "");
            found = true;
            return null;
        } catch (SQLException failure) {
            return failure;
        }
    }

    private void refuseIfNotSetUp(SQLException failure) {
        if (isMissing(failure)) {
            throw new KeyLockSetupException(
                    "Work that runs once a period needs the table " + IntervalSql.TABLE + ", which is missing.",
                    "Run the script " + script
                            + " from keylock-jdbc, or set keylock.intervals.initialize-schema=always.",
                    failure);
        }
        if (String.valueOf(failure.getSQLState()).startsWith("42")) {
            throw new KeyLockSetupException(
                    "Work that runs once a period cannot read the table " + IntervalSql.TABLE + ".",
                    "Create it with the script " + script + " from keylock-jdbc, and grant the pool's user SELECT,"
                            + " INSERT, UPDATE and DELETE on it.",
                    failure);
        }
    }

    private static boolean isMissing(SQLException failure) {
        return Dialects.scriptForMissingTable(failure).isPresent();
    }
}
