package io.keylock;

import io.keylock.WaitGraph.Edge;
import java.util.List;
import java.util.stream.Collectors;

/** Builds a manager's exceptions. Each says what happened to which key, who is involved, and what to change. */
final class Failures {
    private final KeyTable table;
    private final LocalLocks locks;

    Failures(KeyTable table, LocalLocks locks) {
        this.table = table;
        this.locks = locks;
    }

    String show(String key) {
        return Messages.quote(key);
    }

    KeyLockTimeoutException timeout(String key, Deadline deadline) {
        return new KeyLockTimeoutException(
                "Timed out " + waitingFor(key, deadline) + ": " + state(key)
                        + ". Shorten the work under this key, or wait longer (keylock.wait-timeout, or this call's own timeout).");
    }

    KeyLockInterruptedException interrupted(String key, Deadline deadline) {
        return new KeyLockInterruptedException("Interrupted " + waitingFor(key, deadline) + ": " + state(key)
                + ". The body did not start, and the thread's interrupt flag is still set.");
    }

    KeyLockUnavailableException closed(String key) {
        return new KeyLockUnavailableException("Cannot take key " + show(key)
                + ": its KeyLockManager is closed. Stop the work that takes keys before closing the manager.");
    }

    KeyLockDeadlockException cycle(List<Edge> cycle, Deadline deadline) {
        String key = cycle.get(0).blocker().key;
        return new KeyLockDeadlockException("Deadlock " + waitingFor(key, deadline) + " (" + others(key) + "): "
                + cycle.stream().map(this::describe).collect(Collectors.joining("; "))
                + ". Take keys in one order everywhere, or all at once with acquireAll or @KeyLocked(keys = ...).");
    }

    KeyLockDeadlockException keptForAnotherTransaction(String key) {
        return new KeyLockDeadlockException(
                "Key " + show(key) + " is kept by this same "
                        + Messages.thread(Thread.currentThread())
                        + " for an outer transaction that has not committed. Work outside that transaction (REQUIRES_NEW,"
                        + " NOT_SUPPORTED) would not see its changes, and one of the two updates would be lost. Join the outer"
                        + " transaction, or do this work after it has committed.",
                null,
                false);
    }

    private String waitingFor(String key, Deadline deadline) {
        return "after " + Messages.time(deadline.waited()) + " waiting for key " + show(key);
    }

    private String state(String key) {
        Hold hold = table.get(key);
        if (hold == null) {
            return "it is between two holders, " + others(key);
        }
        return "held by " + Messages.thread(hold.thread) + " for " + Messages.time(Watchdog.ageOf(hold))
                + (hold.depth == 0 ? ", kept until that thread's transaction ends, " : ", ") + others(key);
    }

    private String others(String key) {
        int waiters = locks.waitersFor(key);
        return waiters + (waiters == 1 ? " other waiter" : " other waiters");
    }

    private String describe(Edge edge) {
        return Messages.thread(edge.waiter().hold.thread) + " waits for " + show(edge.blocker().key) + ", held by "
                + Messages.thread(edge.blocker().thread);
    }
}
