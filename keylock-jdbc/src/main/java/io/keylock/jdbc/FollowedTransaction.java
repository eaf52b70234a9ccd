package io.keylock.jdbc;

import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Participant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * One Spring transaction of this thread, and the keys that are kept for it. A thread's transactions form a stack.
 *
 * <p>{@link KeyLockTransactionListener} announces a transaction as it begins, and forgets it once its after-completion
 * callbacks have run. One that is not announced is followed from the moment a key needs it, until it completes.
 */
final class FollowedTransaction implements TransactionSynchronization, TransactionScope.Transaction {
    private static final ThreadLocal<@Nullable FollowedTransaction> TOP = new ThreadLocal<>();

    private record Origin(PlatformTransactionManager manager, TransactionExecution execution) {}

    private final @Nullable FollowedTransaction below = top();
    private final @Nullable Origin origin;
    private final List<Participant> enlisted = new ArrayList<>(0);

    private boolean holdsResource;
    private boolean suspended;
    private boolean commitSent;

    /** Committed or rolled back. Spring still shows it as active while its callbacks run. */
    private boolean finished;

    /** Its keys have been given back. */
    private boolean completed;

    private FollowedTransaction(@Nullable Origin origin) {
        this.origin = origin;
        this.holdsResource = origin != null && origin.manager() instanceof ResourceTransactionManager;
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
            return top.holdsResource() ? top : null;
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

    /** Flushes, then lets every key that the commit depends on object to it. */
    static void checkKeys(@Nullable FollowedTransaction transaction, Runnable flush, boolean flushAnyway) {
        if (flushAnyway || !checking(transaction).isEmpty()) {
            flush.run();
            // Collected again, since entity callbacks may have taken keys.
            checking(transaction).forEach(Participant::beforeCommit);
        }
    }

    boolean holdsResource() {
        holdsResource = holdsResource || BoundResources.areTransactional();
        return holdsResource;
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
            checkKeys(this, () -> flushUnless(readOnly), false);
        }
    }

    @Override
    public void afterCommit() {
        finished = true;
        if (holdsResource && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            Watchers.all().forEach(Participant::afterCommit);
        }
    }

    @Override
    public void afterCompletion(int status) {
        finished = true;
        completed = true;
        if (origin == null) {
            forget();
        }
        for (int i = enlisted.size() - 1; i >= 0; i--) {
            enlisted.remove(i).afterEnd(this);
        }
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

    private static Set<Participant> checking(@Nullable FollowedTransaction transaction) {
        Set<Participant> checking = new LinkedHashSet<>(Watchers.all());
        if (transaction != null) {
            checking.addAll(transaction.enlisted);
        }
        checking.removeIf(participant -> !participant.checksCommit());
        return checking;
    }

    private static void flushUnless(boolean readOnly) {
        if (!readOnly) {
            TransactionSynchronizationUtils.triggerFlush();
            PersistenceContexts.flush();
        }
    }
}
