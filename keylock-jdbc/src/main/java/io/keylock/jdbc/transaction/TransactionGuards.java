package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.TransactionLocks;
import io.keylock.jdbc.dialect.TransactionLocks.Answer;
import io.keylock.jdbc.dialect.TransactionLocks.Moment;
import io.keylock.jdbc.dialect.TransactionLocks.Outcome;
import io.keylock.jdbc.dialect.TransactionLocks.Wanted;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope.Guard;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The commit guards of one transaction, as locks that end with it.
 *
 * <p>Two things close the gap: a guard is seen free before the first read, and it is held from before the last check of
 * its key until the commit. So one that could not be kept from the start, or may have gone with a savepoint, is taken again
 * before that check.
 */
final class TransactionGuards {
    private final Connection connection;
    private final TransactionLocks locks;
    private final ThreadGuards ofThread;
    private final Consumer<Runnable> beforeEachUse;

    /** Those that it has taken, and may still have. */
    private final Set<String> taken = new HashSet<>();

    /** The slot that each permit's guard last had. It is tried first, so that asking again takes no second one. */
    private final Map<String, Integer> slots = new HashMap<>(0);

    private final Map<String, Guard> dueAtFirstUse = new HashMap<>();
    private final Map<String, Guard> dueAtCommit = new HashMap<>();

    TransactionGuards(
            Connection connection, TransactionLocks locks, ThreadGuards ofThread, Consumer<Runnable> beforeEachUse) {
        this.connection = connection;
        this.locks = locks;
        this.ofThread = ofThread;
        this.beforeEachUse = beforeEachUse;
    }

    boolean mayHold(String name) {
        return taken.contains(name);
    }

    int slotOf(String name) {
        return slots.getOrDefault(name, TransactionLocks.NO_SLOT);
    }

    /** If it only passes them, it waits until they are free. */
    void take(List<Guard> guards, boolean onlyPass) {
        Map<String, Guard> wanted = new HashMap<>();
        try (GuardWait wait = new GuardWait(connection, guards)) {
            String database = wait.bound(() -> locks.database(connection));
            guards.forEach(guard -> wanted.put(GuardName.of(database, guard.namespace(), guard.key()), guard));
            // A transaction under way cannot give back the free ones if another is busy.
            boolean several = wanted.size() > 1 || isOfPermit(guards.get(0).mode());
            if (onlyPass || (several && Dialects.of(connection).hasUsedATable(connection))) {
                GuardWait.Question pass = names -> ofOthers(locks.busy(connection, locksFor(wanted)));
                wait.until(wanted, pass, pass);
            }
            if (!onlyPass) {
                hold(wait, wanted, Moment.EARLY, () -> {});
            }
        } catch (SQLException | InterruptedException failure) {
            throw guards.get(0).refusal(failure);
        }
    }

    /** Takes those that it does not surely have. A busy one most likely means a lost key, which the check then reports. */
    void beforeLastCheck(Runnable check) {
        holdDue(dueAtCommit, Moment.COMMIT, check);
    }

    private void holdDue(Map<String, Guard> due, Moment moment, Runnable whileBusy) {
        if (due.isEmpty()) {
            return;
        }
        Map<String, Guard> wanted = Map.copyOf(due);
        try (GuardWait wait = new GuardWait(connection, wanted.values())) {
            hold(wait, wanted, moment, whileBusy);
            due.clear();
        } catch (SQLException | InterruptedException failure) {
            throw wanted.values().iterator().next().refusal(failure);
        }
    }

    private void hold(GuardWait wait, Map<String, Guard> wanted, Moment moment, Runnable whileBusy)
            throws SQLException, InterruptedException {
        // All of them each time, since a busy one may cost the others.
        wait.until(wanted, all -> ask(wanted, moment), busy -> {
            whileBusy.run();
            return ask(wanted, moment);
        });
    }

    private List<String> ask(Map<String, Guard> wanted, Moment moment) throws SQLException {
        taken.removeAll(wanted.keySet());
        Answer answer = locks.take(
                connection, locksFor(wanted), taken.size() + slots.size(), GuardWait.leaseOf(wanted.values()), moment);
        slots.putAll(answer.slots());
        List<String> busy = ofOthers(answer.busy());
        if (!busy.isEmpty()) {
            return busy;
        }
        Outcome outcome = answer.outcome();
        if (outcome == Outcome.LEFT_TO_FIRST_USE && moment == Moment.EARLY) {
            if (dueAtFirstUse.isEmpty()) {
                beforeEachUse.accept(() -> holdDue(dueAtFirstUse, Moment.FIRST_USE, () -> {}));
            }
            dueAtFirstUse.putAll(wanted);
        }
        if (outcome == Outcome.HELD || outcome == Outcome.HELD_FOR_NOW) {
            taken.addAll(wanted.keySet());
            answer.busy().forEach(taken::remove);
        }
        if (outcome == Outcome.HELD && answer.busy().isEmpty()) {
            dueAtCommit.keySet().removeAll(wanted.keySet());
        } else {
            dueAtCommit.putAll(wanted);
        }
        return busy;
    }

    private List<Wanted> locksFor(Map<String, Guard> wanted) {
        return wanted.entrySet().stream()
                .map(each -> lockFor(each.getKey(), each.getValue().mode()))
                .toList();
    }

    /** One permit has one slot, however many transactions its thread nests. */
    private Wanted lockFor(String name, LockMode mode) {
        if (!isOfPermit(mode)) {
            return new Wanted(name, mode.isShared(), TransactionLocks.NO_SLOT, 0);
        }
        int outer = ofThread.slotOf(name);
        return outer == TransactionLocks.NO_SLOT
                ? new Wanted(name, true, slotOf(name), mode.capacity())
                : new Wanted(name, true, outer, 0);
    }

    private static boolean isOfPermit(LockMode mode) {
        return !mode.isExclusive() && !mode.isShared();
    }

    /** An outer transaction's guard keeps the next holder out just as well. It is asked for, as it may have gone. */
    private List<String> ofOthers(List<String> busy) {
        return busy.stream().filter(name -> !ofThread.holds(name)).toList();
    }
}
