package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.spi.TransactionScope;
import io.keylock.spi.TransactionScope.Undo;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps before a body, unless the tuned path is all it needs: set a finished transaction aside, take the keys, take their guards, and
 * see to what was read earlier.
 */
final class Sections {
    private final Engine engine;
    private final TunedPath tuned;
    private final TransactionScope scope;
    final EarlierReadsCheck earlierReads;
    private final long usualWaitNanos;

    Sections(Engine engine, TunedPath tuned, KeyLockSettings settings) {
        this.tuned = tuned;
        this.engine = engine;
        this.scope = engine.scope;
        this.earlierReads = new EarlierReadsCheck(settings.earlierReads(), scope, engine.failures);
        this.usualWaitNanos = Deadline.nanosOf(settings.waitTimeout());
    }

    /** Its wait begins now. */
    KeyRequest requestFor(LockSpec spec, boolean busyIsAnAnswer) {
        Deadline deadline =
                new Deadline(spec.longestWait().map(Deadline::nanosOf).orElse(usualWaitNanos));
        return new KeyRequest(spec, deadline, busyIsAnAnswer);
    }

    /** If a key stays busy: null if that is an answer, otherwise an exception. */
    @Nullable
    KeyLock open(LockSpec spec, boolean busyIsAnAnswer) {
        if (spec.outer() != null) {
            throw new IllegalArgumentException(
                    "within is for callAsync. A thread cannot enter the keys of such a call.");
        }
        engine.grants.require(spec.mode());
        engine.requireRoomFor(spec.keys());
        boolean idle = scope.isIdle();
        Undo aside = idle ? null : scope.setFinishedAside();
        List<Hold> holds = new ArrayList<>(spec.keys().size());
        boolean taken = false;
        try {
            taken = !idle && takeIfFree(spec, holds);
            if (!taken) {
                KeyRequest request = requestFor(spec, busyIsAnAnswer);
                taken = take(request, holds) && (idle || guard(request, holds));
            }
        } finally {
            if (!taken) {
                // No body ran under these keys, so whether they stood until now matters to nobody.
                engine.leaveAll(holds, false);
                if (aside != null) {
                    aside.undo();
                }
            }
        }
        if (!taken) {
            return null;
        }
        Acquisition acquisition = new Acquisition(engine, holds);
        acquisition.aside = aside;
        if (!idle) {
            try {
                acquisition.prohibition = earlierReads.check(holds, spec);
            } catch (Throwable refusal) {
                // Closed as after a body, since the transaction has the keys' guards until it ends.
                try (acquisition) {
                    throw refusal;
                }
            }
        }
        return acquisition;
    }

    /** Under open-in-view or in a transaction, a free key in memory still needs no deadline and no guard. */
    private boolean takeIfFree(LockSpec spec, List<Hold> holds) {
        Hold hold = tuned.take(spec);
        if (hold == null) {
            return false;
        }
        holds.add(hold);
        engine.open(hold, 0, false, scope.current() != null);
        return true;
    }

    /** Waits only for the lowest key that it lacks, so that two such calls never deadlock each other. */
    private boolean take(KeyRequest request, List<Hold> holds) {
        List<String> keys = request.spec().keys();
        if (keys.size() == 1 || engine.grants.areImplied()) {
            for (String key : keys) {
                if (!enter(key, request, holds)) {
                    return false;
                }
            }
            return true;
        }
        List<String> lacking = new ArrayList<>(keys.size());
        for (String key : keys) {
            if (engine.ownHold(key) == null) {
                lacking.add(key);
            } else {
                enter(key, request, holds);
            }
        }
        int ahead = lacking.size();
        for (int next = 0; next < lacking.size(); ) {
            if (!enter(lacking.get(next++), request, holds)) {
                return false;
            }
            List<Hold> free = engine.enterFree(
                    lacking.subList(next, Math.min(lacking.size(), next + ahead)),
                    request.spec().mode(),
                    request.deadline());
            holds.addAll(free);
            next += free.size();
            // Asking for all the rest after each busy key would be quadratic.
            ahead = 8 * free.size() + 8;
        }
        return true;
    }

    private boolean enter(String key, KeyRequest request, List<Hold> holds) {
        Hold hold = engine.enter(key, request);
        return hold != null && holds.add(hold);
    }

    private boolean guard(KeyRequest request, List<Hold> holds) {
        List<HoldTransactions> late = new ArrayList<>(0);
        for (Hold hold : holds) {
            if (hold.depth == 1 && engine.partsOf(hold).grant.canBeOutlivedBy(null)) {
                late.add(engine.partsOf(hold).transactions);
            }
        }
        try {
            if (!late.isEmpty()) {
                scope.guard(late);
            }
            return true;
        } catch (KeyLockTimeoutException busy) {
            if (request.busyIsAnAnswer()) {
                return false;
            }
            throw busy;
        }
    }
}
