package io.keylock.jdbc;

import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Participant;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One Spring transaction of this thread, and the keys that are kept for it. A thread's transactions form a stack.
 *
 * <p>{@link KeyLockTransactionListener} announces a transaction as it begins, and forgets it once its after-completion
 * callbacks have run. One that is not announced is followed from the moment a key needs it, until it completes.
 */
final class FollowedTransaction implements TransactionSynchronization, TransactionScope.Transaction {
    private static final ThreadLocal<@Nullable FollowedTransaction> TOP = new ThreadLocal<>();

    private record Origin(PlatformTransactionManager manager, TransactionExecution execution) {
        Object resource() {
            return resourceOf(manager);
        }
    }

    private final @Nullable FollowedTransaction below = top();
    private final @Nullable Origin origin;
    private final List<Participant> enlisted = new ArrayList<>(0);

    /** What its manager bound for it. Suspension by that manager unbinds this, and suspension by another does not. */
    private final @Nullable Object bound;

    private boolean holdsResource;
    private boolean suspended;
    private boolean commitSent;

    /** Committed or rolled back. Spring still shows it as active while its callbacks run. */
    private boolean finished;

    /** Spring has let go of its synchronizations, and will not report it suspended. */
    private boolean completed;

    private FollowedTransaction(@Nullable Origin origin) {
        this.origin = origin;
        this.holdsResource = origin != null && origin.manager() instanceof ResourceTransactionManager;
        this.bound = holdsResource ? boundNow() : null;
    }

    static @Nullable FollowedTransaction announce(PlatformTransactionManager manager, TransactionExecution execution) {
        return TransactionSynchronizationManager.isSynchronizationActive()
                ? new FollowedTransaction(new Origin(manager, execution)).follow()
                : null;
    }

    static @Nullable FollowedTransaction announcedAs(TransactionExecution execution) {
        FollowedTransaction top = top();
        return top != null && top.origin != null && top.origin.execution() == execution ? top : null;
    }

    /** The transaction that a key given back now must be kept for. */
    static @Nullable FollowedTransaction open() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return null;
        }
        FollowedTransaction top = top();
        if (top != null && !top.suspended && !top.completed) {
            return !top.finished && top.holdsResource() ? top : null;
        }
        return BoundResources.areTransactional() ? new FollowedTransaction(null).follow() : null;
    }

    /** Whether the thread is in the callbacks of a transaction that has already committed or rolled back. */
    static boolean isFinishing() {
        FollowedTransaction top = top();
        return finishingManager() != null
                || (top != null && top.finished && !top.suspended && !top.completed)
                || (TransactionSynchronizationManager.isActualTransactionActive()
                        && !TransactionSynchronizationManager.isSynchronizationActive());
    }

    /** The manager of that transaction, if it was announced. */
    static @Nullable PlatformTransactionManager finishingManager() {
        FollowedTransaction top = top();
        return top != null && top.finished && !top.suspended && top.holdsResource && top.origin != null
                ? top.origin.manager()
                : null;
    }

    /** Whether a transaction that the manager begins now takes the place of an open one, instead of joining it. */
    static boolean isOpenOn(PlatformTransactionManager manager) {
        for (FollowedTransaction each = top(); each != null; each = each.below) {
            if (!each.finished && (each.origin == null || each.origin.resource() == resourceOf(manager))) {
                return true;
            }
        }
        return false;
    }

    /** The key that the manager binds its transactions under: a DataSource or an EntityManagerFactory, say. */
    static Object resourceOf(PlatformTransactionManager manager) {
        return manager instanceof ResourceTransactionManager resources ? resources.getResourceFactory() : manager;
    }

    boolean holdsResource() {
        holdsResource = holdsResource || BoundResources.areTransactional();
        return holdsResource;
    }

    /** The connection that it commits on, where that is known. */
    @Nullable
    Connection connection() {
        return BoundResources.connectionOf(bound);
    }

    List<Participant> enlisted() {
        return enlisted;
    }

    void markCommitSent() {
        commitSent = true;
    }

    boolean wasCommitSent() {
        return commitSent;
    }

    void forget() {
        if (TOP.get() == this) {
            TOP.set(below);
        }
    }

    @Override
    public void enlist(Participant participant) {
        enlisted.add(participant);
    }

    @Override
    public @Nullable FollowedTransaction enclosing() {
        for (FollowedTransaction outer = below; outer != null; outer = outer.below) {
            if (!outer.finished && outer.bound != null && outer.bound == outer.boundNow()) {
                return outer;
            }
        }
        return null;
    }

    /** First, so that after-commit listeners do not run under the keys. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        suspended = true;
    }

    @Override
    public void resume() {
        suspended = false;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        // The listener checks later, after every other synchronization. Without it this is the last chance.
        if (origin == null) {
            CommitCheck.runUnannounced(this, readOnly);
        }
    }

    @Override
    public void afterCommit() {
        finished = true;
        if (holdsResource && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            Watchers.all().forEach(Participant::afterCommit);
        }
        giveKeysBack();
    }

    @Override
    public void afterCompletion(int status) {
        finished = true;
        completed = true;
        if (origin == null) {
            forget();
        }
        if (status == STATUS_UNKNOWN
                && !commitSent
                && !(enlisted.isEmpty() && Watchers.all().isEmpty())) {
            rollBack();
        }
        giveKeysBack();
    }

    private void giveKeysBack() {
        for (int i = enlisted.size() - 1; i >= 0; i--) {
            enlisted.remove(i).afterEnd(this);
        }
    }

    /**
     * After a TransactionException from a synchronization Spring neither commits nor rolls back. Turning autocommit back
     * on would then commit, unchecked and after the keys are gone.
     */
    private void rollBack() {
        if (bound instanceof ConnectionHolder holder) {
            try {
                holder.getConnection().rollback();
            } catch (SQLException broken) {
                // A connection that cannot roll back cannot commit either, and the caller already has its exception.
            }
        }
    }

    private @Nullable Object boundNow() {
        return origin == null ? null : TransactionSynchronizationManager.getResource(origin.resource());
    }

    private FollowedTransaction follow() {
        holdsResource |= origin == null;
        TransactionSynchronizationManager.registerSynchronization(this);
        TOP.set(this);
        return this;
    }

    private static @Nullable FollowedTransaction top() {
        FollowedTransaction top = TOP.get();
        // Spring tells no listener of the end if a synchronization throws a TransactionException.
        while (top != null
                && (top.origin == null ? top.completed : top.origin.execution().isCompleted())) {
            top = top.below;
            TOP.set(top);
        }
        return top;
    }
}
