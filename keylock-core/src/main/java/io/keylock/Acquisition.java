package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.spi.TransactionScope.Undo;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The sections that one call to {@code acquire} opened. */
final class Acquisition implements KeyLock {
    private final Thread owner = Thread.currentThread();
    private final Engine engine;

    /** The single key of the tuned path, which needs no list. */
    private final @Nullable Hold only;

    private final @Nullable TunedPath tuned;

    private final List<Hold> holds;
    private boolean closed;

    /** Undone before the keys are given back. */
    @Nullable
    Undo prohibition;

    /** Undone after the keys are given back. */
    @Nullable
    Undo aside;

    Acquisition(Engine engine, TunedPath tuned, Hold only) {
        this.engine = engine;
        this.tuned = tuned;
        this.only = only;
        this.holds = List.of();
    }

    Acquisition(Engine engine, List<Hold> holds) {
        this.engine = engine;
        this.tuned = null;
        this.only = null;
        this.holds = holds;
    }

    @Override
    public void ensureHeld() {
        open().forEach(hold -> engine.partsOf(hold).confirm());
    }

    @Override
    public OptionalLong fencingToken(String key) {
        Hold hold = engine.ownHold(key);
        return hold != null && open().contains(hold)
                ? engine.partsOf(hold).grant.fencingToken()
                : OptionalLong.empty();
    }

    private List<Hold> open() {
        requireOwner();
        if (closed) {
            throw new IllegalStateException("This KeyLock has been closed.");
        }
        return only == null ? holds : List.of(only);
    }

    private void requireOwner() {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException(
                    "This KeyLock was taken by " + Messages.thread(owner) + ", and "
                            + Messages.thread(Thread.currentThread())
                            + " cannot close it or ask it. Take and close a key on the thread that does the work, or use callAsync.");
        }
    }

    @Override
    public void close() {
        requireOwner();
        if (closed) {
            return;
        }
        closed = true;
        if (only != null && tuned != null) {
            tuned.leave(KeyTable.slotOf(only.key), only);
            return;
        }
        try {
            if (prohibition != null) {
                prohibition.undo();
            }
        } finally {
            leaveAll();
        }
    }

    private void leaveAll() {
        try {
            RuntimeException trouble = engine.leaveAll(holds, true);
            if (trouble != null) {
                throw trouble;
            }
        } finally {
            if (aside != null) {
                aside.undo();
            }
        }
    }
}
