package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.local.Token;
import io.keylock.local.WaitGraph.Edge;
import io.keylock.local.Watchdog;
import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a manager's exceptions. Each says what happened to which key, who is involved, and what to change. */
final class Failures {
    private static final String CHECK_BACKEND =
            " The body did not start. Check the server, the network and the connection pool.";
    private static final String ONE_ORDER =
            ". Take keys in one order everywhere, or all at once with acquireAll or @KeyLocked(keys = ...).";

    private static final String NO_REENTRY =
            " If this call is part of the holder's own work, it waited for itself: with"
                    + " plain futures that cannot be known. A key is entered again only within one Reactor or coroutine"
                    + " context, or with LockSpec.within.";

    private static final int HOLDERS_NAMED = 32;

    private final LocalLocks locks;
    private final boolean masksKeys;

    Failures(LocalLocks locks, boolean masksKeys) {
        this.masksKeys = masksKeys;
        this.locks = locks;
    }

    String show(String key) {
        return Messages.quote(display(key));
    }

    String display(String key) {
        return masksKeys ? KeyMask.of(key) : key;
    }

    KeyLockTimeoutException timeout(Hold own, Deadline deadline) {
        return new KeyLockTimeoutException("Timed out " + waitingFor(own.key, deadline) + ": " + state(own)
                + ". Shorten the work under this key, or wait longer (keylock.wait-timeout, or this call's own timeout)."
                + (own.owner instanceof Token
                                || locks.holdersOf(own.key).stream().anyMatch(hold -> hold.owner instanceof Token)
                        ? NO_REENTRY
                        : ""));
    }

    KeyLockTimeoutException noTurn(String key, Deadline deadline) {
        return new KeyLockTimeoutException("Timed out " + waitingFor(key, deadline)
                + ": another call inside the same holder, or its transaction, still has its turn. Shorten that work, wait"
                + " longer (keylock.wait-timeout, or this call's own timeout), or make this call within that one.");
    }

    KeyLockInterruptedException interrupted(Hold own, Deadline deadline, @Nullable Exception cause) {
        return new KeyLockInterruptedException(
                "Interrupted " + waitingFor(own.key, deadline) + ": " + state(own)
                        + ". The body did not start, and the thread's interrupt flag is still set.",
                cause);
    }

    KeyLockUnavailableException closed(String key) {
        return new KeyLockUnavailableException("Cannot take key " + show(key)
                + ": its KeyLockManager is closed. Stop the work that takes keys before closing the manager.");
    }

    KeyLockUnavailableException unavailable(String key, Deadline deadline, String backend, Exception cause) {
        return new KeyLockUnavailableException(
                "The " + backend + " backend failed " + waitingFor(key, deadline) + " (" + others(key) + "): "
                        + Messages.reason(cause)
                        + CHECK_BACKEND,
                cause);
    }

    KeyLockUnavailableException silent(String key, Deadline deadline, String backend) {
        return new KeyLockUnavailableException("The " + backend + " backend failed " + waitingFor(key, deadline) + " ("
                + others(key) + "): it does not answer the threads ahead of this one." + CHECK_BACKEND);
    }

    KeyLockTimeoutException unsettled(String key, Deadline deadline) {
        return new KeyLockTimeoutException("Timed out " + waitingFor(key, deadline) + " (" + others(key) + "): its last"
                + " holder sent a COMMIT that was not answered and may still take effect. The key is free once the"
                + " database shows that session gone. Check the database and the network.");
    }

    KeyLockException unguarded(String key, Duration waited, @Nullable Exception cause) {
        if (cause instanceof InterruptedException) {
            return new KeyLockInterruptedException(
                    "Interrupted while waiting for the database's guard of key " + show(key)
                            + ". The transaction has not read under the key, and the interrupt flag is still set.",
                    cause);
        }
        if (cause != null) {
            return new KeyLockUnavailableException(
                    "The database failed when asked for the guard of key " + show(key) + ": " + Messages.reason(cause)
                            + " The transaction cannot go on under the key. Check the database and the network.",
                    cause);
        }
        return new KeyLockTimeoutException("Timed out after " + Messages.time(waited) + " waiting for the database's"
                + " guard of key " + show(key) + ": an earlier holder has lost the key, and its transaction has not"
                + " ended yet. Look for a paused instance or a slow commit, or wait longer (keylock.wait-timeout, or"
                + " this call's own timeout).");
    }

    KeyLockLostException lost(Hold hold, String backend, @Nullable Exception cause) {
        return new KeyLockLostException(
                "Key " + show(hold.key) + " was lost by " + Messages.owner(hold) + " within "
                        + Messages.time(Watchdog.ageOf(hold)) + " of taking it: the " + backend + " backend "
                        + (cause == null
                                ? "no longer has the lock."
                                : "cannot confirm the lock. " + Messages.reason(cause))
                        + " Another holder may have run meanwhile. No further transaction commits under it; whatever else"
                        + " the body did is not undone. Look for a broken connection, a restart or a long pause.",
                cause);
    }

    KeyLockDeadlockException cycleInBackend(Hold own, Deadline deadline, KeyLockDeadlockException found) {
        return new KeyLockDeadlockException(
                "Deadlock " + waitingFor(own.key, deadline) + " (" + state(own) + "): " + found.getMessage()
                        + ONE_ORDER,
                found.getCause());
    }

    KeyLockDeadlockException cycle(List<Edge> cycle, Deadline deadline) {
        String key = cycle.get(0).blocker().key;
        return new KeyLockDeadlockException("Deadlock " + waitingFor(key, deadline) + " (" + others(key) + "): "
                + cycle.stream().map(this::describe).collect(Collectors.joining("; "))
                + ONE_ORDER);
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

    KeyLockDeadlockException upgrade(Hold own, LockMode wanted) {
        return new KeyLockDeadlockException(
                "Cannot take key " + show(own.key) + " (" + wanted + "): the caller, " + Messages.owner(own)
                        + (own.depth == 0 ? ", keeps it for its transaction" : ", holds it")
                        + Messages.mode(Share.modeOf(own)) + ", and two such callers would wait for each other. Take "
                        + (wanted.isExclusive() ? "the exclusive lock" : "the permit")
                        + " first, since its holder may enter a shared section. Or ask once this hold and its transaction have ended.",
                null,
                false);
    }

    /** Names holders of one key, as far as a line has room. */
    String holders(List<Hold> holds) {
        return holds.stream()
                        .limit(HOLDERS_NAMED)
                        .map(hold -> Messages.owner(hold)
                                + Messages.mode(Share.modeOf(hold))
                                + (hold.standing().isPending()
                                        ? ", asking the backend"
                                        : " for " + Messages.time(Watchdog.ageOf(hold)))
                                + (hold.depth == 0 ? ", kept until that thread's transaction ends" : ""))
                        .collect(Collectors.joining(" and "))
                + (holds.size() > HOLDERS_NAMED ? " and " + (holds.size() - HOLDERS_NAMED) + " more" : "");
    }

    private String state(Hold own) {
        List<Hold> inTable = locks.holdersOf(own.key);
        List<Hold> holders =
                inTable.stream().filter(hold -> !hold.standing().isPending()).toList();
        String elsewhere = Stream.concat(Stream.of(own), inTable.stream())
                .filter(hold -> hold.standing().isPending())
                .map(hold -> hold.standing().obstacle())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        String state;
        if (elsewhere != null) {
            state = elsewhere + (holders.isEmpty() ? "" : ", and held in this JVM by " + holders(holders));
        } else if (!holders.isEmpty()) {
            state = "held by " + holders(holders);
        } else {
            state = inTable.isEmpty()
                    ? "it is between two holders"
                    : Messages.owner(inTable.get(0)) + " is asking the backend for it";
        }
        return state + ", " + others(own.key);
    }

    private String others(String key) {
        int waiters = locks.waitersFor(key);
        return waiters + (waiters == 1 ? " other waiter" : " other waiters");
    }

    private String describe(Edge edge) {
        return Messages.owner(edge.waiting()) + " waits for " + show(edge.blocker().key) + ", held"
                + Messages.mode(Share.modeOf(edge.blocker())) + " by " + Messages.owner(edge.blocker());
    }
}
