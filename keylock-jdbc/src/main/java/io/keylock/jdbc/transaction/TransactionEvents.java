package io.keylock.jdbc.transaction;

import io.keylock.spi.TransactionScope.Participant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What KeyLock does as each transaction of one manager begins, commits and ends. */
public final class TransactionEvents implements TransactionExecutionListener {

    private final PlatformTransactionManager manager;

    /** Creates the listener for that manager. */
    public TransactionEvents(PlatformTransactionManager manager) {
        this.manager = manager;
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        if (transaction.isNewTransaction() && !transaction.isReadOnly() && ThreadTransactions.isOpenOn(manager)) {
            ThreadTransactions.watchers().forEach(Participant::beforeBegin);
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable beginFailure) {
        if (!transaction.isNewTransaction() || beginFailure != null) {
            return;
        }
        if (transaction instanceof DefaultTransactionStatus status
                ? !status.isNewSynchronization()
                : !TransactionSynchronizationManager.isSynchronizationActive()) {
            ThreadTransactions.beganUnsynchronized(transaction);
            ThreadTransactions.tellAttempts(attempt -> attempt.began(transaction, false));
            return;
        }
        FollowedTransaction followed = ThreadTransactions.follow(new FollowedTransaction.Origin(manager, transaction));
        boolean canBeUndone = followed.holdsResource();
        ThreadTransactions.tellAttempts(attempt -> attempt.began(transaction, canBeUndone));
        try {
            CommitGuards.take(followed, ThreadTransactions.watchers(), transaction.isReadOnly());
        } catch (RuntimeException | Error refusal) {
            takeBack(transaction, refusal);
            throw refusal;
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        // A savepoint's release is reported as a commit.
        if (!transaction.isNewTransaction()) {
            return;
        }
        FollowedTransaction followed = ThreadTransactions.announcedAs(transaction);
        if (followed != null) {
            followed.refuseIfAborted(transaction.isReadOnly());
        }
        // JPA would flush inside the commit, where a deadlock cannot be told from a commit whose reply was lost.
        Runnable flush = followed != null && followed.jta ? () -> {} : () -> flush(transaction);
        new CommitCheck(
                        followed,
                        followed == null ? List::of : followed::knownConnections,
                        followed == null ? List.of() : followed.enlisted(),
                        ThreadTransactions::watchers)
                .run(flush, ThreadTransactions.attempt() != null);
        if (followed != null) {
            followed.markCommitSent(transaction.isReadOnly());
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable commitFailure) {
        ended(transaction, false);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable rollbackFailure) {
        ended(transaction, rollbackFailure == null);
    }

    /**
     * Spring takes an exception from {@link #afterBegin} for a transaction that never began, and only resumes what it had
     * suspended. So this rolls the transaction back, and then suspends again what that has resumed.
     */
    private void takeBack(TransactionExecution transaction, Throwable refusal) {
        if (!(transaction instanceof DefaultTransactionStatus status)) {
            return;
        }
        try {
            manager.rollback(status);
        } catch (RuntimeException trouble) {
            refusal.addSuppressed(trouble);
        }
        if (status.getSuspendedResources() != null) {
            if (TransactionSynchronizationManager.isActualTransactionActive()) {
                manager.getTransaction(FinishedTransaction.SUSPEND);
            }
            if (TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.getSynchronizations().forEach(TransactionSynchronization::suspend);
            }
            TransactionSynchronizationManager.clear();
        }
    }

    private static void ended(TransactionExecution transaction, boolean reportedRolledBack) {
        if (transaction.isNewTransaction()) {
            FollowedTransaction followed = ThreadTransactions.announcedAs(transaction);
            // JPA reports a commit whose reply was lost as rolled back.
            boolean rolledBack = reportedRolledBack && followed != null && !followed.wasCommitSent();
            if (followed != null && followed.isUndoneByConflict()) {
                ThreadTransactions.tellAttempts(attempt -> attempt.commitFailed(transaction));
            } else {
                ThreadTransactions.tellAttempts(attempt -> attempt.ended(transaction, rolledBack));
            }
            if (followed == null) {
                ThreadTransactions.endedUnsynchronized(transaction);
                return;
            }
            ThreadTransactions.pop(followed);
            if (followed.aside != null) {
                // A callback has left its KeyLock open, and Spring is about to clean up.
                followed.aside.bringBack();
            }
        }
    }

    private static void flush(TransactionExecution transaction) {
        if (!transaction.isReadOnly()
                && !transaction.isRollbackOnly()
                && transaction instanceof TransactionStatus status) {
            PendingWrites.flush(status::flush);
        }
    }
}
