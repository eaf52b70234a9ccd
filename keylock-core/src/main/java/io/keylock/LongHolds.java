package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import io.keylock.local.Watchdog;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Logs holds that pass the threshold, and again when they end. It learns both by looking at the table, so a holder does
 * nothing for it. Confined to the watchdog's thread.
 */
final class LongHolds implements Watchdog.Rounds {
    private static final int KEYS_NAMED = 5;

    private final KeyTable table;
    private final LocalLocks locks;
    private final Failures failures;
    private final Duration threshold;
    private final Set<Hold> reported = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Report> open = new ArrayList<>();

    /** A thread's holds that were found together. They share one stack, so they share one entry in the log. */
    private record Report(Hold first, String keys, List<Hold> remaining) {}

    LongHolds(KeyTable table, LocalLocks locks, Failures failures, Duration threshold) {
        this.table = table;
        this.locks = locks;
        this.failures = failures;
        this.threshold = threshold;
    }

    @Override
    public void reportNew() {
        if (threshold.isZero()) {
            return;
        }
        Map<Object, List<Hold>> found = table.holds().stream()
                .filter(hold -> !hold.standing().isPending()
                        && Watchdog.ageOf(hold).compareTo(threshold) > 0
                        && !reported.contains(hold))
                .collect(Collectors.groupingBy(hold -> hold.owner));
        found.forEach(this::report);
    }

    @Override
    public void reportEnded() {
        open.removeIf(this::hasEnded);
    }

    /** Whether a release is yet to be logged. A thread that has ended with its key will never release it. */
    @Override
    public boolean awaitsAnEnd() {
        // In this order, since a thread may release its keys and end between the two questions.
        return open.stream()
                .anyMatch(report -> !(report.first().owner instanceof Thread thread)
                        || thread.isAlive()
                        || report.remaining().stream().noneMatch(this::stands));
    }

    private void report(Object holder, List<Hold> candidates) {
        StackTrace stack = holder instanceof Thread thread
                ? new StackTrace("The holder's stack at this moment", thread.getStackTrace())
                : null;
        // The stack belongs to a hold only if that still stands afterwards.
        List<Hold> holds = candidates.stream().filter(this::stands).collect(Collectors.toCollection(ArrayList::new));
        if (holds.isEmpty()) {
            return;
        }
        Hold first = holds.get(0);
        String keys = (holds.size() == 1 ? "Key " : "Keys ")
                + holds.stream()
                        .limit(KEYS_NAMED)
                        .map(hold -> failures.show(hold.key))
                        .collect(Collectors.joining(", "))
                + (holds.size() > KEYS_NAMED ? " and " + (holds.size() - KEYS_NAMED) + " more" : "");
        List<Hold> waiters = holds.stream()
                .flatMap(hold -> locks.waitingFor(hold.key).stream())
                .toList();
        reported.addAll(holds);
        open.add(new Report(first, keys, holds));
        Messages.log(
                Level.WARNING,
                keys + " held" + Messages.mode(Share.modeOf(first)) + " for " + Messages.time(Watchdog.ageOf(first))
                        + " by " + Messages.owner(first)
                        + (first.depth == 0 ? ", kept until its transaction ends" : "")
                        + (first.capacity() == 0
                                ? ""
                                : ". All holders in this JVM: " + failures.holders(locks.holdersOf(first.key)))
                        + ". Waiting in this JVM: "
                        + waiters.size()
                        + waiters.stream()
                                .limit(KEYS_NAMED)
                                .map(waiter -> ", " + Messages.owner(waiter))
                                .collect(Collectors.joining())
                        + ". Shorten the work" + (stack == null ? "" : " shown below")
                        + ", or raise keylock.long-hold-threshold.",
                stack);
    }

    private boolean hasEnded(Report report) {
        List<Hold> remaining = report.remaining();
        while (!remaining.isEmpty() && !stands(remaining.get(remaining.size() - 1))) {
            reported.remove(remaining.remove(remaining.size() - 1));
        }
        if (remaining.isEmpty()) {
            // At the level of the first line, so that whoever sees one sees both.
            Messages.log(
                    Level.WARNING,
                    report.keys() + " released after " + Messages.time(Watchdog.ageOf(report.first())) + " by "
                            + (report.first().owner instanceof Thread thread
                                    ? Messages.name(thread)
                                    : Messages.owner(report.first()))
                            + ".",
                    null);
        }
        return remaining.isEmpty();
    }

    private boolean stands(Hold hold) {
        return locks.holdOf(hold.key, hold.owner) == hold;
    }
}
