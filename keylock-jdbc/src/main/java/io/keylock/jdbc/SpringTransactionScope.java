package io.keylock.jdbc;

import io.keylock.spi.TransactionScope;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Shows a manager the thread's Spring transactions. Managers find it through {@link java.util.ServiceLoader}; name it
 * in the settings only where packaging drops {@code META-INF/services}.
 */
public final class SpringTransactionScope implements TransactionScope {

    /** Creates one. It has no state of its own. */
    public SpringTransactionScope() {}

    @Override
    public boolean isIdle() {
        return TransactionSynchronizationManager.getResourceMap().isEmpty();
    }

    @Override
    public @Nullable Transaction current() {
        return TransactionSynchronizationManager.isActualTransactionActive() ? FollowedTransaction.open() : null;
    }

    @Override
    public @Nullable String earlierReads() {
        if (FollowedTransaction.isFinishing()) {
            return null;
        }
        boolean inTransaction = current() != null;
        if (inTransaction && (mayHaveSnapshot() || PersistenceContexts.haveEntities())) {
            return "A transaction is already open, and its snapshot or its entities may be older than the lock. Take"
                    + " the key before the transaction begins: put @KeyLocked on the outermost transactional method,"
                    + " or the TransactionSection inside the ExclusiveSection.";
        }
        if (!inTransaction && PersistenceContexts.haveEntities()) {
            return "The thread's persistence context (open-in-view) already has entities, and will return them"
                    + " instead of current rows. Set spring.jpa.open-in-view=false, or load them under the lock.";
        }
        return null;
    }

    @Override
    public void watch(Participant participant) {
        Watchers.add(participant);
    }

    @Override
    public void unwatch(Participant participant) {
        Watchers.remove(participant);
    }

    private static boolean mayHaveSnapshot() {
        Integer isolation = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
        return isolation == null || isolation > TransactionDefinition.ISOLATION_READ_COMMITTED;
    }
}
