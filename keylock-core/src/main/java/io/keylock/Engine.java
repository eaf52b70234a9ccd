package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import io.keylock.local.LocalLocks.Outcome;
import io.keylock.local.Watchdog;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The order of a hold's steps: queue in this JVM, grant, sections, kept for a transaction, freed. Each successful
 * {@code enter} is matched by one {@link #leave} on the same thread.
 */
final class Engine {
    final KeyTable table = new KeyTable();
    final LocalLocks locks = new LocalLocks(table);
    final UnsettledKeys unsettled = new UnsettledKeys();
    private final AtomicReference<@Nullable CallThreads> callThreads = new AtomicReference<>();
    final Watchdog watchdog;
    private final HoldParts.Shared shared;
    final Failures failures;
    final Grants grants;
    final TransactionScope scope;

    Engine(KeyLockSettings settings, BiFunction<LocalLocks, Failures, Grants> grants) {
        this.failures = new Failures(locks, settings.maskKeys());
        this.grants = grants.apply(locks, failures);
        this.scope = settings.findTransactionScope();
        this.watchdog = new Watchdog(table, new LongHolds(table, locks, failures, settings.longHoldThreshold()));
        this.shared = new HoldParts.Shared(
                this.grants, scope, settings.listeners(), failures, unsettled, new KeyCount(this.grants.limit()));
    }

    /** Made at the first asynchronous call. */
    CallThreads callThreads() {
        CallThreads made = callThreads.get();
        return made != null
                ? made
                : requireNonNull(callThreads.updateAndGet(first -> first != null ? first : new CallThreads()));
    }

    /** Takes the key or enters it again. Null if it stays busy and that is an answer. */
    @Nullable
    Hold enter(String key, KeyRequest request) {
        Hold own = ownHold(key);
        LockMode mode = request.spec().mode();
        if (own == null) {
            return enterAnew(Share.holdFor(key, mode), request);
        }
        requireCovered(own, mode);
        if (own.attachment instanceof HoldParts parts) {
            if (parts.grant.isLost()) {
                parts.confirm();
            }
            if (own.depth == 0) {
                parts.transactions.reopen();
            }
        }
        own.depth++;
        return own;
    }

    /** Throws if the owner of that hold may not enter a section of that mode. */
    void requireCovered(Hold own, LockMode mode) {
        if (!Share.modeOf(own).covers(mode)) {
            KeyLockDeadlockException refusal = failures.upgrade(own, mode);
            new ReportedRequest(shared.listeners(), grants.name(), own.key, mode).failed(refusal);
            throw refusal;
        }
    }

    /** Throws if the thread may not have these keys too. */
    void requireRoomFor(List<String> keys) {
        if (!shared.count().hasRoomFor(keys.size())) {
            int more = (int) keys.stream().filter(key -> ownHold(key) == null).count();
            if (!shared.count().hasRoomFor(more)) {
                throw shared.count().refusal(more);
            }
        }
    }

    /** Takes keys that the thread does not have, in one request and without waiting, as far as the first that is busy. */
    List<Hold> enterFree(List<String> keys, LockMode mode, Deadline deadline) {
        List<Hold> holds = new ArrayList<>(keys.size());
        for (String key : keys) {
            Hold hold = Share.holdFor(key, mode);
            partsOf(hold);
            if (!locks.tryTake(hold)) {
                break;
            }
            if (unsettled.has(key)) {
                locks.release(hold);
                break;
            }
            holds.add(hold);
        }
        if (holds.isEmpty()) {
            return holds;
        }
        boolean idle = scope.isIdle();
        try {
            holds = holds.subList(
                    0,
                    grants.takeFree(
                            holds.stream().map(hold -> partsOf(hold).grant).toList(), deadline));
        } catch (KeyLockException failure) {
            new ReportedRequest(shared.listeners(), grants.name(), keys.get(0), mode).failed(failure);
            throw failure;
        }
        for (Hold hold : holds) {
            open(hold, deadline.remainingNanos(), idle, true);
            ReportedRequest report = reportOf(hold);
            if (report != null) {
                partsOf(hold).report = report;
                report.ended(true);
            }
        }
        return holds;
    }

    /** Closes a section on each hold, the last first, whatever fails. Returns the first failure. */
    @Nullable
    RuntimeException leaveAll(List<Hold> holds, boolean bodyRan) {
        RuntimeException first = null;
        try {
            if (holds.size() > 1 && !grants.areImplied() && !(bodyRan && scope.current() != null)) {
                grants.releaseAll(holds.stream()
                        .filter(hold ->
                                hold.depth == 1 && !partsOf(hold).transactions.isKept())
                        .map(hold -> partsOf(hold).grant)
                        .toList());
            }
        } finally {
            for (int i = holds.size() - 1; i >= 0; i--) {
                try {
                    if (bodyRan) {
                        leave(holds.get(i));
                    } else {
                        // No transaction has reason to keep the key.
                        closeSection(holds.get(i), false);
                    }
                } catch (RuntimeException trouble) {
                    if (first == null) {
                        first = trouble;
                    } else {
                        first.addSuppressed(trouble);
                    }
                }
            }
        }
        return first;
    }

    /** Closes one section. The key is freed unless another is open, or a transaction keeps it. */
    void leave(Hold hold) {
        try {
            Transaction transaction = scope.current();
            if (transaction != null) {
                partsOf(hold).transactions.keepFor(transaction);
            }
        } finally {
            closeSection(hold, true);
        }
    }

    HoldParts partsOf(Hold hold) {
        return HoldParts.of(hold, shared);
    }

    @Nullable
    Hold ownHold(String key) {
        return locks.holdOf(key, Thread.currentThread());
    }

    List<HeldKey> heldKeys() {
        return table.holds().stream()
                .filter(hold -> !hold.standing().isPending())
                .map(hold -> new HeldKey(
                        hold.key,
                        failures.display(hold.key),
                        Share.modeOf(hold),
                        hold.thread(),
                        !(hold.owner instanceof Thread),
                        Watchdog.ageOf(hold),
                        locks.waitersFor(hold.key)))
                .sorted(Comparator.comparing(HeldKey::age).reversed())
                .toList();
    }

    /** Whether nobody holds a key or asks the backend for one. */
    boolean isUnused() {
        return table.isEmpty();
    }

    void close(boolean servesHolders) {
        locks.close(servesHolders);
        watchdog.close();
        grants.close();
    }

    private @Nullable Hold enterAnew(Hold hold, KeyRequest request) {
        HoldParts parts = partsOf(hold);
        Period period = request.spec().period();
        if (period != null) {
            parts.grant.limitLease(period.longestLease());
        }
        ReportedRequest report = reportOf(hold);
        boolean taken;
        try {
            taken = take(hold, parts, request);
        } catch (Throwable failure) {
            if (report != null) {
                report.failed(failure);
            }
            throw failure;
        }
        if (report != null) {
            parts.report = report;
            report.ended(taken);
        }
        return taken ? hold : null;
    }

    @Nullable
    ReportedRequest reportOf(Hold hold) {
        return shared.listeners().isEmpty()
                ? null
                : new ReportedRequest(shared.listeners(), grants.name(), hold.key, Share.modeOf(hold));
    }

    private boolean take(Hold hold, HoldParts parts, KeyRequest request) {
        Deadline deadline = request.deadline();
        refuseIfStopped(hold, deadline);
        boolean idle = scope.isIdle();
        boolean watches = scope.current() != null || !grants.areImplied();
        Outcome wait = locks.take(hold, deadline, cycle -> failures.cycle(cycle, deadline));
        if (wait == Outcome.TAKEN && awaitSettled(hold, parts, deadline) && parts.grant.take(deadline)) {
            open(hold, deadline.remainingNanos(), idle, watches);
            return true;
        }
        refuseIfStopped(hold, deadline);
        parts.grant.refuseIfSilent(wait, deadline);
        if (request.busyIsAnAnswer()) {
            return false;
        }
        throw timeout(hold, deadline);
    }

    KeyLockTimeoutException timeout(Hold hold, Deadline deadline) {
        return unsettled.has(hold.key) ? failures.unsettled(hold.key, deadline) : failures.timeout(hold, deadline);
    }

    /** Notes when a hold that is in the table got its key. */
    void stamp(Hold hold) {
        hold.since = watchdog.now();
    }

    /** Opens the first section of a hold that has got its key, with so much of its wait left. */
    void open(Hold hold, long patienceNanos, boolean idle, boolean watches) {
        HoldParts parts = partsOf(hold);
        hold.since = watchdog.now();
        shared.count().add(1);
        parts.doubtBefore = idle ? null : scope.commitInDoubt();
        parts.transactions.firstSectionOpened(patienceNanos, idle, watches);
    }

    /** Before the backend is asked, which may take the pooled connection that settling needs. */
    private boolean awaitSettled(Hold hold, HoldParts parts, Deadline deadline) {
        if (unsettled.has(hold.key)) {
            deadline.poll(() -> !unsettled.has(hold.key) || locks.stops(hold));
            if (unsettled.has(hold.key)) {
                parts.grant.release(false);
                return false;
            }
        }
        return true;
    }

    private void closeSection(Hold hold, boolean bodyRan) {
        if (--hold.depth == 0 && partsOf(hold).transactions.lastSectionClosed()) {
            partsOf(hold).free(bodyRan);
        }
    }

    void refuseIfStopped(Hold hold, Deadline deadline) {
        if (locks.stops(hold)) {
            throw failures.closed(hold.key);
        }
        if (Thread.currentThread().isInterrupted()) {
            throw failures.interrupted(hold, deadline, null);
        }
    }
}
