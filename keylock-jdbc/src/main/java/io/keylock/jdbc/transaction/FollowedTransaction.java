package io.keylock.jdbc.transaction;

import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Participant;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One Spring transaction of this thread, and the keys that are kept for it.
 *
 * <p>The manager's listener announces a transaction as it begins, and forgets it once its after-completion callbacks
 * have run. One that is not announced is followed from the moment a key needs it, until it completes.
 */
public final class FollowedTransaction implements TransactionSynchronization, TransactionScope.Transaction {
    record Origin(PlatformTransactionManager manager, TransactionExecution execution) {
        Object resource() {
            return resourceOf(manager);
        }
    }

    /** What it needs of the thread that follows it. */
    interface Follower {
        Collection<Participant> watchers();

        boolean isInAttempt();

        void forget(FollowedTransaction transaction);
    }

    /** Its suspension after its end. */
    interface Aside {
        /** It lasts until all who have entered have left. */
        TransactionScope.Undo enter();

        void bringBack();
    }

    private final Follower follower;
    private final @Nullable FollowedTransaction below;
    final @Nullable Origin origin;
    private final List<Participant> enlisted = new ArrayList<>(0);

    /** Registered from inside another manager's transaction, where Spring would give them to that one. */
    private final List<TransactionSynchronization> adopted = new ArrayList<>(0);

    /** What its manager bound for it. Suspension by that manager unbinds this, and suspension by another does not. */
    final @Nullable Object bound;

    /** Whether it is known to be a JTA transaction. */
    final boolean jta;

    private @Nullable List<TransactionConnection> connections;
    private @Nullable JtaConnections jtaConnections;

    /** While its callbacks do locked work. */
    @Nullable
    Aside aside;

    private boolean holdsResource;
    private boolean suspended;
    private boolean commitSent;
    private boolean undoneByConflict;

    /** Committed or rolled back. Spring still shows it as active while its callbacks run. */
    private boolean finished;

    /** Spring has let go of its synchronizations, and will not report it suspended. */
    private boolean completed;

    FollowedTransaction(Follower follower, @Nullable FollowedTransaction below, @Nullable Origin origin) {
        this.follower = follower;
        this.below = below;
        this.origin = origin;
        this.jta = origin != null && Jta.isManager(origin.manager());
        this.holdsResource = jta || origin == null || origin.manager() instanceof ResourceTransactionManager;
        this.bound = holdsResource ? boundNow() : null;
    }

    /** The key that the manager binds its transactions under: a DataSource or an EntityManagerFactory, say. */
    static Object resourceOf(PlatformTransactionManager manager) {
        return manager instanceof ResourceTransactionManager resources ? resources.getResourceFactory() : manager;
    }

    /** The connection that it commits on, where that is known. */
    public @Nullable Connection connection() {
        return BoundResources.connectionOf(bound);
    }

    /** The connections that it may commit on. Ask only while it is not suspended by its own manager. */
    List<TransactionConnection> connections() {
        if (jta) {
            if (jtaConnections == null) {
                jtaConnections = new JtaConnections();
            }
            connections = jtaConnections.find();
        } else if (connections == null
                || (connections.isEmpty() && (bound == null || PersistenceContexts.isOne(bound)))) {
            connections = findConnections();
        }
        return connections;
    }

    /** As {@link #connections}, but none unless they have been asked for. */
    List<TransactionConnection> knownConnections() {
        return connections == null ? List.of() : connections;
    }

    @Nullable
    FollowedTransaction below() {
        return below;
    }

    @Nullable
    TransactionExecution execution() {
        return origin == null ? null : origin.execution();
    }

    boolean mayBeOn(Object resource) {
        return origin == null || origin.resource() == resource;
    }

    boolean holdsResource() {
        holdsResource = holdsResource || BoundResources.areTransactional();
        return holdsResource;
    }

    /** Whether it is the one that Spring's synchronization state speaks of. */
    boolean isCurrent() {
        return !suspended && !completed;
    }

    /** Whether the thread is in its callbacks after its end, and work would still join it. */
    boolean isFinishing() {
        return finished && !suspended && holdsResource;
    }

    boolean isOver() {
        return origin == null ? completed : origin.execution().isCompleted();
    }

    List<Participant> enlisted() {
        return enlisted;
    }

    void adopt(TransactionSynchronization callback) {
        adopted.add(callback);
    }

    /**
     * PostgreSQL answers the COMMIT of an aborted transaction by rolling back, which its driver reports as success. A
     * key in memory may be held unseen, so this goes for every transaction that may have written.
     */
    void refuseIfAborted(boolean readOnly) {
        if (jta || (readOnly && enlisted.isEmpty() && follower.watchers().isEmpty())) {
            return;
        }
        for (TransactionConnection connection : connections()) {
            if (connection.isAborted()) {
                // After a TransactionException Spring would not roll back.
                throw new InvalidDataAccessApiUsageException(
                        "The transaction is rolled back, not committed: a statement in it failed, and the exception was"
                                + " caught. PostgreSQL then discards the whole transaction. Let the exception out, avoid"
                                + " it (INSERT ... ON CONFLICT), or run that statement behind a savepoint (NESTED).");
            }
        }
    }

    /** Whether its commit failed in such a way that a conflict, if that was the cause, has undone it. */
    boolean isUndoneByConflict() {
        return undoneByConflict;
    }

    void markCommitSent(boolean readOnly) {
        commitSent = true;
        // JTA has closed its connections by now, and settles an unanswered commit by its own recovery.
        if (!readOnly && !jta) {
            connections().forEach(TransactionConnection::beforeCommit);
        }
    }

    boolean wasCommitSent() {
        return commitSent;
    }

    @Override
    public boolean isFinished() {
        return finished;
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

    /** First, so that transactional event listeners do not run under the keys. */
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
            refuseIfAborted(readOnly);
            new CommitCheck(this, this::knownConnections, enlisted, follower::watchers).runUnannounced(readOnly);
            markCommitSent(readOnly);
        } else if (jta) {
            new CommitCheck(this, this::knownConnections, enlisted, follower::watchers)
                    .flushEarly(readOnly, follower.isInAttempt());
        }
    }

    /** The keys stay, since a transaction-aware cache evicts in a later callback of this round. */
    @Override
    public void afterCommit() {
        finished = true;
        knownConnections().forEach(connection -> connection.end(true));
        if (holdsResource && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            follower.watchers().forEach(Participant::afterCommit);
        }
    }

    @Override
    public void afterCompletion(int status) {
        finished = true;
        completed = true;
        if (origin == null) {
            follower.forget(this);
        }
        try {
            if (status == STATUS_UNKNOWN
                    && !commitSent
                    && !(enlisted.isEmpty() && follower.watchers().isEmpty())) {
                rollBack();
            }
            undoneByConflict = status != STATUS_COMMITTED
                    && knownConnections().size() == 1
                    && knownConnections().get(0).rollsBackOnConflict();
            knownConnections().forEach(connection -> connection.end(status == STATUS_COMMITTED));
            adopted.forEach(callback -> callback.afterCompletion(status));
        } finally {
            giveKeysBack();
        }
    }

    private void giveKeysBack() {
        try {
            if (enlisted.size() > 1) {
                CommitCheck.byGroup(enlisted).forEach((group, members) -> group.beforeEnd(this, members));
            }
        } finally {
            for (int i = enlisted.size() - 1; i >= 0; i--) {
                enlisted.remove(i).afterEnd(this);
            }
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
        return origin == null ? null : BoundResources.get(origin.resource());
    }

    private List<TransactionConnection> findConnections() {
        List<TransactionConnection> found = new ArrayList<>(1);
        Connection own = connection();
        if (own == null && bound != null && !PersistenceContexts.isOne(bound)) {
            return found;
        }
        if (own != null && origin != null && bound instanceof ConnectionHolder) {
            found.add(new TransactionConnection(own, List.of(origin.resource())));
        } else if (own != null) {
            found.add(new TransactionConnection(own, BoundResources.keysOf(own)));
        } else {
            for (Map.Entry<Object, Object> each : BoundResources.all().entrySet()) {
                if (each.getValue() instanceof ConnectionHolder holder
                        && BoundResources.isInTransaction(holder)
                        && !isOfAnother(holder.getConnection())) {
                    found.add(new TransactionConnection(
                            holder.getConnection(), BoundResources.keysOf(holder.getConnection())));
                }
            }
        }
        if (own != null && isCurrent()) {
            found.get(0).declareIsolation(TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
        }
        return found;
    }

    private boolean isOfAnother(Connection connection) {
        for (FollowedTransaction outer = enclosing(); outer != null; outer = outer.enclosing()) {
            if (outer.connection() == connection) {
                return true;
            }
        }
        return false;
    }
}
