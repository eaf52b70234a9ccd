package io.keylock.jdbc.pinning;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.transaction.Pools;
import io.keylock.spi.LockRequest;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one pool that asynchronous calls have: one for all keys of a call, which is lent to nobody.
 *
 * <p>Their number is bounded, since the calls' work needs the pool too. A call may exceed the bound by one for each call around
 * it that has a connection. So outer calls cannot use up what the inner ones that they wait for need.
 */
public final class CallPins {
    private static final int BOUND_FOR_UNKNOWN_POOL = 5;

    private final Map<LockRequest.Call, BorrowedConnection> byCall = new ConcurrentHashMap<>();
    private final PoolPins pins;
    private final Supplier<DataSource> pool;

    /** The threads that wait for a call, in order, each with its call's bound. */
    @GuardedBy("this")
    private final Map<Thread, Integer> line = new LinkedHashMap<>();

    @GuardedBy("this")
    private int used;

    /** Creates them for the pool that those pins borrow from. */
    public CallPins(PoolPins pins, Supplier<DataSource> pool) {
        this.pins = pins;
        this.pool = pool;
    }

    /** Whether {@link #pin} would find a connection without borrowing one. */
    public boolean has(LockRequest.Call call) {
        return byCall.containsKey(call);
    }

    /** Whether the bound holds up a call. */
    public synchronized boolean anyoneWaits() {
        return !line.isEmpty();
    }

    /**
     * Pins the call's connection, or a new one. Any thread may close the pin.
     *
     * @param chosen the bound, or zero for half the pool
     * @return null if the bound left none while the request could wait
     */
    public @Nullable PinnedConnection pin(LockRequest request, LockRequest.Call call, int chosen, String setting)
            throws SQLException {
        BorrowedConnection own = byCall.get(call);
        if (own == null) {
            int around = 0;
            for (LockRequest.Call outer = call.outer(); outer != null; outer = outer.outer()) {
                around += has(outer) ? 1 : 0;
            }
            if (!awaitRoom(request, boundWithin(around, chosen, setting), setting)) {
                return null;
            }
            try {
                own = pins.borrow();
            } finally {
                if (own == null) {
                    makeRoom();
                }
            }
            byCall.put(call, own);
        }
        BorrowedConnection borrowed = own;
        return pins.pin(borrowed, () -> {
            if (borrowed.isLastPin()) {
                byCall.remove(call);
                makeRoom();
            }
        });
    }

    /** The bound for a call within so many that have a connection. Throws if the pool is too small for it ever to get one. */
    public int boundWithin(int around, int chosen, String setting) {
        int size = Pools.sizeOf(pool.get());
        int bound = chosen > 0 ? chosen : size > 0 ? size / 2 : BOUND_FOR_UNKNOWN_POOL;
        int most = size > 0 ? Math.min(size, Math.max(size - 1, chosen)) : Integer.MAX_VALUE;
        if (around >= most) {
            throw new KeyLockSetupException(
                    "An asynchronous call keeps a connection for its keys"
                            + (around > 0 ? ", as do the calls around it" : "") + ", so a pool of " + size
                            + " would have none left for its work.",
                    "Enlarge the pool to " + (around + 2) + " or more. If it is for locks alone, set " + setting
                            + " to its size.");
        }
        return (int) Math.min((long) bound + around, most);
    }

    private boolean awaitRoom(LockRequest request, int bound, String setting) {
        try {
            while (!takeRoom(bound)) {
                request.reportObstacle(
                        "all " + bound + " connections for asynchronous calls are in use (" + setting + ")");
                if (!request.mayWait()) {
                    return false;
                }
                request.pause(request.remaining());
            }
            return true;
        } finally {
            leaveLine();
        }
    }

    /** Leaves room for those ahead that could use it. Otherwise the caller is in line. */
    private synchronized boolean takeRoom(int bound) {
        int promised = used;
        for (Map.Entry<Thread, Integer> ahead : line.entrySet()) {
            if (ahead.getKey() == Thread.currentThread()) {
                break;
            }
            promised += promised < ahead.getValue() ? 1 : 0;
        }
        if (promised >= bound) {
            line.put(Thread.currentThread(), bound);
            return false;
        }
        used++;
        leaveLine();
        return true;
    }

    private synchronized void leaveLine() {
        if (line.remove(Thread.currentThread()) != null) {
            line.keySet().forEach(LockSupport::unpark);
        }
    }

    private synchronized void makeRoom() {
        used--;
        line.keySet().forEach(LockSupport::unpark);
    }
}
