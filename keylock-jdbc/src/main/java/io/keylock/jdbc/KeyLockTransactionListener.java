package io.keylock.jdbc;

import io.keylock.spi.TransactionScope.Participant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;

/**
 * Lets KeyLock see transactions that begin inside a lock: to check the lock before they commit, and to know whether a
 * failed call may be repeated.
 *
 * <p>{@link SpringTransactionSection} and keylock-spring install it. Call {@link #addTo} only for a transaction manager
 * that is neither a bean nor given to a section.
 */
public final class KeyLockTransactionListener implements TransactionExecutionListener {
    private final PlatformTransactionManager manager;

    private KeyLockTransactionListener(PlatformTransactionManager manager) {
        this.manager = manager;
    }

    /** Installs the listener, unless the manager has it already, is reactive, or takes no listeners. */
    public static synchronized void addTo(TransactionManager transactionManager) {
        if (transactionManager instanceof ConfigurableTransactionManager configurable
                && transactionManager instanceof PlatformTransactionManager platform
                && configurable.getTransactionExecutionListeners().stream()
                        .noneMatch(KeyLockTransactionListener.class::isInstance)) {
            // A new list, since other threads' transactions may be walking the old one.
            List<TransactionExecutionListener> listeners =
                    new CopyOnWriteArrayList<>(configurable.getTransactionExecutionListeners());
            listeners.add(new KeyLockTransactionListener(platform));
            configurable.setTransactionExecutionListeners(listeners);
        }
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        if (transaction.isNewTransaction() && !transaction.isReadOnly() && FollowedTransaction.isOpenOn(manager)) {
            Watchers.all().forEach(Participant::beforeBegin);
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable beginFailure) {
        if (transaction.isNewTransaction() && beginFailure == null) {
            FollowedTransaction followed = FollowedTransaction.announce(manager, transaction);
            Attempt.began(
                    transaction,
                    followed != null && followed.holdsResource() ? FollowedTransaction.resourceOf(manager) : null);
        }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
        // A savepoint's release is reported as a commit.
        if (!transaction.isNewTransaction()) {
            return;
        }
        FollowedTransaction followed = FollowedTransaction.announcedAs(transaction);
        // JPA would flush inside the commit, where a deadlock cannot be told from a commit whose reply was lost.
        CommitCheck.run(followed, () -> flush(transaction), Attempt.isRecording());
        if (followed != null) {
            followed.markCommitSent();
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

    private static void ended(TransactionExecution transaction, boolean reportedRolledBack) {
        if (transaction.isNewTransaction()) {
            FollowedTransaction followed = FollowedTransaction.announcedAs(transaction);
            // JPA reports a commit whose reply was lost as rolled back.
            Attempt.ended(transaction, reportedRolledBack && followed != null && !followed.wasCommitSent());
            if (followed != null) {
                followed.forget();
            }
        }
    }

    private static void flush(TransactionExecution transaction) {
        if (!transaction.isReadOnly()
                && !transaction.isRollbackOnly()
                && transaction instanceof TransactionStatus status) {
            status.flush();
        }
    }
}
