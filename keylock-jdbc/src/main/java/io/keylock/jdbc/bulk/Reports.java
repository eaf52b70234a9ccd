package io.keylock.jdbc.bulk;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One transaction's reports of skipped rows. They wait for its commit, and a rollback to a savepoint takes back those made
 * since, or work that is tried again would count its rows twice.
 */
final class Reports implements TransactionSynchronization {
    private final List<Runnable> pending = new ArrayList<>();

    /** How many were pending at each of Spring's savepoints. One that is missing had none before it. */
    private final IdentityHashMap<Object, Integer> countAt = new IdentityHashMap<>();

    private Reports() {}

    static Reports ofCurrentTransaction() {
        for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
            if (each instanceof Reports reports) {
                return reports;
            }
        }
        Reports reports = new Reports();
        TransactionSynchronizationManager.registerSynchronization(reports);
        return reports;
    }

    void add(Runnable report) {
        pending.add(report);
    }

    int count() {
        return pending.size();
    }

    void keepFirst(int count) {
        pending.subList(Math.min(count, pending.size()), pending.size()).clear();
    }

    @Override
    public void savepoint(Object savepoint) {
        if (!pending.isEmpty()) {
            countAt.put(savepoint, pending.size());
        }
    }

    @Override
    public void savepointRollback(Object savepoint) {
        keepFirst(countAt.getOrDefault(savepoint, 0));
    }

    /** Spring skips {@code afterCommit} once an earlier synchronization has thrown from it. */
    @Override
    public void afterCompletion(int status) {
        if (status == STATUS_COMMITTED) {
            pending.forEach(Runnable::run);
        }
    }
}
