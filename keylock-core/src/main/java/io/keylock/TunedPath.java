package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import io.keylock.local.Watchdog;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope;
import org.jspecify.annotations.Nullable;

/**
 * Takes and frees one key that is free, in memory, with no deadline and no {@link HoldParts}. It refuses nothing: null means
 * that nothing has happened, no listener has heard of it, and the {@link Engine} must decide.
 */
final class TunedPath {
    private final Engine engine;
    private final KeyTable table;
    private final LocalLocks locks;
    private final UnsettledKeys unsettled;
    private final Watchdog watchdog;
    private final TransactionScope scope;
    private final boolean exists;

    /** Null if there are none. */
    private final @Nullable Listeners listeners;

    TunedPath(Engine engine, Listeners listeners) {
        this.engine = engine;
        this.table = engine.table;
        this.locks = engine.locks;
        this.unsettled = engine.unsettled;
        this.watchdog = engine.watchdog;
        this.scope = engine.scope;
        this.exists = engine.grants.areImplied();
        this.listeners = listeners.isEmpty() ? null : listeners;
    }

    /** An exclusive hold, for a thread that has no transaction and has read nothing. */
    @Nullable
    Hold enter(int slot, String key) {
        return exists && scope.isIdle() ? take(slot, key) : null;
    }

    /** Likewise for any call. */
    @Nullable
    Hold enter(LockSpec spec) {
        return exists && scope.isIdle() ? take(spec) : null;
    }

    /** For any thread. The caller sees to its transactions and to what it has read. */
    @Nullable
    Hold take(LockSpec spec) {
        if (!exists || spec.keys().size() != 1 || spec.outer() != null) {
            return null;
        }
        String key = spec.keys().get(0);
        return spec.mode().isExclusive() ? take(KeyTable.slotOf(key), key) : join(key, spec.mode());
    }

    /** Closes a section. The engine does it for a hold that has met a re-entry, a transaction or a commit in doubt. */
    void leave(int slot, Hold hold) {
        Hold.Attachment attached = hold.attachment;
        if (hold.depth != 1
                || attached instanceof HoldParts
                || scope.current() != null
                || scope.commitInDoubt() != null) {
            engine.leave(hold);
        } else if (attached == null) {
            locks.release(slot, hold);
        } else {
            locks.release(hold);
            ReportedRequest report = Share.reportOf(hold);
            if (report != null) {
                report.released(false);
            }
        }
    }

    private @Nullable Hold take(int slot, String key) {
        Thread thread = Thread.currentThread();
        if (thread.isInterrupted()) {
            return null;
        }
        Hold hold = new Hold(key, thread);
        return table.tryAdd(slot, hold) && keeps(hold) ? hold : null;
    }

    private @Nullable Hold join(String key, LockMode mode) {
        if (Thread.currentThread().isInterrupted() || engine.ownHold(key) != null) {
            return null;
        }
        Hold hold = Share.holdFor(key, mode);
        return locks.tryTake(hold) && keeps(hold) ? hold : null;
    }

    /** Whether a hold that has just entered the table stays there. */
    private boolean keeps(Hold hold) {
        if (unsettled.has(hold.key)) {
            locks.release(hold);
            return false;
        }
        // A closed manager has no time, so one read answers both questions.
        int now = watchdog.peek();
        hold.since = now;
        if (now == 0 && !admit(hold)) {
            return false;
        }
        if (listeners != null) {
            report(hold, listeners);
        }
        return true;
    }

    private boolean admit(Hold hold) {
        if (!locks.staysUnlessClosed(hold)) {
            return false;
        }
        engine.stamp(hold);
        return true;
    }

    /** Only now, since until the key is taken the call may turn out to be a re-entry. */
    private void report(Hold hold, Listeners heard) {
        LockMode mode = Share.modeOf(hold);
        ReportedRequest report = new ReportedRequest(heard, engine.grants.name(), hold.key, mode);
        // A listener that has called the manager may have given the hold its parts.
        if (hold.attachment instanceof HoldParts parts) {
            parts.report = report;
        } else {
            hold.attachment = new Share(mode, report);
        }
        report.acquiredAtOnce();
    }
}
