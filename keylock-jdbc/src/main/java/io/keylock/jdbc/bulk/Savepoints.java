package io.keylock.jdbc.bulk;

import io.keylock.jdbc.dialect.Inserts;
import io.keylock.jdbc.transaction.Causes;
import io.keylock.jdbc.transaction.PendingWrites;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;

/**
 * Runs inserts so that a refused one leaves nothing behind. These are JDBC's savepoints, since Spring's do not work with
 * Hibernate.
 *
 * <p>The first savepoint stays to the end, where releasing it proves that the transaction is still the same. All later
 * ones share a name, so that the server keeps one, and one that has just been rolled back to is used again. Where
 * savepoints are subtransactions a name would nest, so each is released, or kept among the {@link Subtransactions}.
 */
final class Savepoints {

    private static final String DEADLOCK_STATE = "40001";

    /** A callback may itself insert in bulk. */
    private static final AtomicLong CALLS = new AtomicLong();

    private final String name = "keylock_" + CALLS.incrementAndGet();
    private final Connection connection;
    private final TransactionStatus transaction;
    private final Reports reports;
    private final Inserts inserts;
    private final ConnectionHolder holder;
    private final int reportsAtFirst;
    private final Savepoint first;

    /** A savepoint after which nothing has been inserted. */
    private @Nullable Savepoint current;

    /** Null unless they are being merged. */
    private @Nullable Subtransactions kept;

    /** A row that had gone in was refused when it was merged: another transaction came between. */
    static final class Overtaken extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Savepoints(Inserts inserts, ConnectionHolder holder, TransactionStatus transaction, Reports reports) {
        this.inserts = inserts;
        this.connection = inserts.connection;
        this.holder = holder;
        this.reportsAtFirst = reports.count();
        this.transaction = transaction;
        this.reports = reports;
        this.first = set(name);
        this.current = first;
    }

    /** From now until {@link #undoAll}, an insert that stands may be undone and run again, or throw {@link Overtaken}. */
    void mergeSubtransactions() {
        kept = new Subtransactions();
    }

    /** Null if the insert stands. A failure that is not a row's fault is thrown as it came. */
    @Nullable
    Violation attempt(Runnable insert) {
        if (kept != null && kept.areTooMany()) {
            Subtransactions.Kept latest = kept.takeLatest();
            rollBack(latest.before(), latest.reportsBefore());
            if (attempt(latest.inserts(), latest.merges()) != null) {
                throw new Overtaken();
            }
        }
        return attempt(List.of(insert), 0);
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Violation attempt(List<Runnable> work, int merges) {
        Savepoint before = current != null ? current : set(name + "_next" + (kept == null ? "" : kept.count()));
        current = null;
        int reportsBefore = reports.count();
        int withheldBefore = PendingWrites.withheldInserts();
        Violation violation = null;
        try {
            work.forEach(Runnable::run);
            flush();
        } catch (Exception failure) {
            violation = Violation.of(inserts, failure);
            if (violation == null) {
                throw failure;
            }
            throwHiddenDeadlock(failure);
            // A @Transactional method has set this for work that is undone below. NESTED clears it likewise. JPA's own
            // mark stays.
            holder.resetRollbackOnly();
        }
        if (transaction.isRollbackOnly()) {
            // Without the failure as its cause, which may quote the row.
            throw new IllegalStateException(
                    "A callback left the transaction rollback-only, so no row could commit. Let its exceptions out. Under JPA,"
                            + " any failure in an EntityManager, a repository or a @Transactional method does that: insert with"
                            + " JdbcTemplate, MyBatis's SIMPLE executor or a StatelessSession on the transaction's connection.");
        }
        if (PendingWrites.withheldInserts() > withheldBefore) {
            throw new IllegalStateException("A callback left new entities in a session in FlushMode.MANUAL, so its rows"
                    + " were not inserted. Insert with JdbcTemplate, or call the session's flush() before the bulk insert"
                    + " and at the end of the callback.");
        }
        if (violation != null) {
            rollBack(before, reportsBefore);
        } else if (kept != null) {
            kept.add(new Subtransactions.Kept(before, reportsBefore, work, merges));
        } else if (before != first && inserts.hasSubtransactions()) {
            release(before);
        }
        return violation;
    }

    /** Pending entities would fail only at the commit, after they were reported as inserted. */
    void flush() {
        PendingWrites.flush(transaction::flush);
    }

    @SuppressWarnings("ReferenceEquality")
    void undoAll() {
        kept = null;
        if (current != first) {
            rollBack(first, reportsAtFirst);
        }
    }

    private void rollBack(Savepoint savepoint, int reportsBefore) {
        try {
            connection.rollback(savepoint);
        } catch (SQLException failure) {
            throw broken(failure);
        }
        reports.keepFirst(reportsBefore);
        current = savepoint;
    }

    void finish() {
        release(first);
    }

    private void release(Savepoint savepoint) {
        try {
            connection.releaseSavepoint(savepoint);
        } catch (SQLException failure) {
            throw broken(failure);
        }
    }

    /** H2 goes on with a batch after a bad row, and chains what happens later behind that first failure. */
    private static void throwHiddenDeadlock(Throwable failure) {
        for (SQLException cause : Causes.sql(failure)) {
            for (SQLException later = cause.getNextException(); later != null; later = later.getNextException()) {
                if (DEADLOCK_STATE.equals(later.getSQLState())) {
                    throw new PessimisticLockingFailureException("A bulk insert's batch met a deadlock", later);
                }
            }
        }
    }

    private Savepoint set(String savepoint) {
        try {
            return connection.setSavepoint(savepoint);
        } catch (SQLException failure) {
            throw broken(failure);
        }
    }

    private static TransactionSystemException broken(SQLException failure) {
        return new TransactionSystemException(
                "A bulk insert's savepoint failed. The connection is broken, or a callback ended the transaction or"
                        + " swallowed a deadlock that did.",
                failure);
    }
}
