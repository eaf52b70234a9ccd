package io.keylock.jdbc.pinning;

import io.keylock.jdbc.transaction.BoundResources;
import io.keylock.jdbc.transaction.PoolHooks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The connections of one pool that each thread has pinned or has been lent. */
public final class PoolPins {
    @SuppressWarnings("ThreadLocalUsage") // One for each pool. Without a pin it keeps no class of KeyLock's.
    private final ThreadLocal<List<BorrowedConnection>> pinned = ThreadLocal.withInitial(ArrayList::new);

    /** A handle may be closed on any thread, and still counts for the one that borrowed it. */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<AtomicInteger> openHandles = ThreadLocal.withInitial(AtomicInteger::new);

    private final PoolDefaults defaults = new PoolDefaults();

    private final AtomicLong borrowsBegun = new AtomicLong();
    private final AtomicLong borrowsEnded = new AtomicLong();

    private final PinnedConnection.Pins ofPool = new OfPool();
    private final Supplier<DataSource> pool;

    /** Creates them for a plain pool. */
    public PoolPins(Supplier<DataSource> pool) {
        this.pool = pool;
    }

    /** A handle on a pinned connection of this thread that has no borrower, or else on a new one. */
    public Connection lend() throws SQLException {
        BorrowedConnection free = freePinned();
        return Handle.on(free != null ? free : borrow(), openHandles.get());
    }

    /** Pins the thread's own connection, or else a new one. */
    public PinnedConnection pin() throws SQLException {
        BorrowedConnection found = ownConnection();
        BorrowedConnection borrowed = found != null ? found : borrow();
        PinnedConnection pin = pin(borrowed, () -> forgetIfLastPin(borrowed));
        if (borrowed.isLastPin()) {
            ofPool.remember(borrowed);
        }
        return pin;
    }

    PinnedConnection pin(BorrowedConnection borrowed, Runnable beforeUnpin) throws SQLException {
        if (borrowed.pin() && borrowed.watchOnce()) {
            PoolHooks.abortIfReclaimed(borrowed.connection, borrowed::mayHaveLocks);
        }
        return new PinnedConnection(borrowed, ofPool, beforeUnpin);
    }

    /** Whether {@link #pin()} would find a connection without borrowing one. */
    public boolean callerHasConnection() {
        // Counted first, since looking behind a lazy connection makes it borrow.
        return freePinned() != null || (openHandles.get().get() > 0 && ownConnection() != null);
    }

    void forgetIfLastPin(BorrowedConnection borrowed) {
        if (borrowed.isLastPin()) {
            ofPool.forget(borrowed);
        }
    }

    BorrowedConnection borrow() throws SQLException {
        BorrowedConnection borrowed;
        borrowsBegun.incrementAndGet();
        try {
            borrowed = new BorrowedConnection(pool.get().getConnection(), defaults);
        } finally {
            borrowsEnded.incrementAndGet();
        }
        try {
            defaults.learnSchema(borrowed.connection);
        } catch (SQLException | RuntimeException failure) {
            borrowed.end();
            throw failure;
        }
        return borrowed;
    }

    private @Nullable BorrowedConnection ownConnection() {
        for (Connection connection : BoundResources.connections()) {
            BorrowedConnection borrowed = Handle.behind(connection);
            if (borrowed != null && borrowed.defaults == defaults && !borrowed.isStreaming()) {
                return borrowed;
            }
        }
        return freePinned();
    }

    /** Even a broken one: work under a lost lock should fail, not go on elsewhere. */
    private @Nullable BorrowedConnection freePinned() {
        List<BorrowedConnection> own = pinned.get();
        for (int i = own.size() - 1; i >= 0; i--) {
            BorrowedConnection borrowed = own.get(i);
            if (!borrowed.isLent()) {
                return borrowed;
            }
        }
        return null;
    }

    private final class OfPool implements PinnedConnection.Pins {
        @Override
        public long queueMark() {
            long ended = borrowsEnded.get();
            return borrowsBegun.get() > ended ? ended : -1;
        }

        @Override
        public PinnedConnection pinApart() throws SQLException {
            BorrowedConnection borrowed = borrow();
            borrowed.pin();
            return new PinnedConnection(borrowed, ofPool, () -> {});
        }

        @Override
        public void remember(BorrowedConnection borrowed) {
            pinned.get().add(borrowed);
        }

        @Override
        public boolean forget(BorrowedConnection borrowed) {
            return pinned.get().remove(borrowed);
        }
    }
}
