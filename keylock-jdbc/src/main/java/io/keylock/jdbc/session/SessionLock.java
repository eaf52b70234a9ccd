package io.keylock.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockDeadlockException;
import io.keylock.jdbc.dialect.Heartbeat;
import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.transaction.CommitsInDoubt;
import io.keylock.spi.Grant;
import io.keylock.spi.LockMode;
import io.keylock.spi.LockRequest;
import io.keylock.spi.TransactionScope.Transaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One key's lock on one pinned connection. A pooled connection keeps its locks and its next borrower would inherit
 * them, so whenever it is not known that the lock is gone, the connection is discarded.
 *
 * <p>A primary that is demoted keeps its sessions and their locks, so every statement also asks whether it is writable.
 */
final class SessionLock implements Grant {

    /** The statements that serve one lock as they do many. Each answers for every lock whether it had stood. */
    interface Together {
        List<Boolean> confirm(List<SessionLock> locks) throws SQLException;

        List<Boolean> release(List<SessionLock> locks) throws SQLException;

        /** Gives back locks of one connection, which stays pinned. */
        Map<SessionLock, Boolean> unlock(List<SessionLock> group) throws SQLException;
    }

    private static final Duration GUARD_PAUSE = Duration.ofMillis(10);

    /** A run is the holders in this JVM that pass one lock on. It is short, so that other instances and the pool's waiters get a turn. */
    private static final int MOST_IN_A_RUN = 32;

    private static final long LONGEST_RUN_NANOS = 50_000_000;

    final PinnedConnection pin;
    final LockSql.Statements statements;
    private final Together together;
    private final LockSql sql;
    private final boolean isPermit;
    private final Duration lease;
    private final Liveness.@Nullable Link link;
    private final BooleanSupplier sessionIsUnbroken;
    private @Nullable Heartbeat heartbeat;
    private long holder;
    private long takenAt = System.nanoTime();
    private int holders = 1;
    long sessionId;

    SessionLock(
            PinnedConnection pin,
            Together together,
            LockSql sql,
            LockSql.Statements statements,
            LockMode mode,
            Duration lease)
            throws SQLException {
        this.pin = pin;
        this.together = together;
        this.sql = sql;
        this.statements = statements;
        this.isPermit = !mode.isExclusive() && !mode.isShared();
        this.lease = lease;
        this.sessionIsUnbroken = sql.watchSession(pin);
        this.link =
                lease.isZero() || sql.idleLimit() == null ? null : liveness().linkOf(pin.connection());
    }

    /** Asks once, waiting in the server for up to that long, or until it must leave. */
    boolean take(LockRequest request, boolean likelyFree, long waitMillis, BooleanSupplier mustLeave) throws Exception {
        request.expectAnswerTo(() -> sql.admit(Exchange.within(request, pin), lease));
        boolean taken = false;
        try {
            taken = waitMillis == 0 ? takeAtOnce(request, likelyFree) : takeOrWait(request, waitMillis, mustLeave);
            takenAt = System.nanoTime();
            return taken;
        } catch (KeyLockDeadlockException cycle) {
            throw cycle;
        } catch (RuntimeException | Error failure) {
            pin.discard();
            throw failure;
        } finally {
            if (!taken && leaveHeartbeat()) {
                restore(Exchange.within(request, pin));
            }
        }
    }

    private boolean takeAtOnce(LockRequest request, boolean likelyFree) throws Exception {
        if (link == null || Heartbeat.covers(link, lease)) {
            return takeOrWait(request, 0, () -> false);
        }
        Liveness.Link unlimited = link;
        if (likelyFree) {
            request.expectAnswerTo(() -> takeAndLimit(request, unlimited));
            if (heartbeat != null) {
                return true;
            }
        }
        request.expectAnswerTo(() -> note(request, statements.look(Exchange.within(request, pin))));
        return holder == Answer.NOBODY && takeOrWait(request, 0, () -> false);
    }

    private void takeAndLimit(LockRequest request, Liveness.Link unlimited) throws SQLException {
        try {
            if (Exchange.within(request, pin)
                    .attempt(idleLimit().takeAndLimit(statements, unlimited.session(), lease), liveness())) {
                heartbeat = Heartbeat.join(unlimited, lease);
                sessionId = unlimited.session();
            }
        } catch (SQLException unknown) {
            pin.discard();
            throw unknown;
        }
    }

    private boolean takeOrWait(LockRequest request, long waitMillis, BooleanSupplier mustLeave) throws Exception {
        // First, since the server may grant the lock to a waiter that has vanished.
        request.expectAnswerTo(() -> limit(request));
        Answer[] answer = new Answer[1];
        LockRequest.Step asking = () -> answer[0] = ask(request, waitMillis, mustLeave);
        if (waitMillis <= WaitingRoom.LONGEST_SITTING_MILLIS) {
            request.expectAnswerTo(asking);
        } else {
            asking.run();
        }
        boolean taken = answer[0].yes();
        if (taken && !answer[0].writable()) {
            // It was demoted during the statement.
            pin.discard();
        }
        note(request, answer[0]);
        if (holder == Answer.NOBODY) {
            return taken;
        }
        if (taken) {
            together.unlock(List.of(this));
        }
        if (holder < 0) {
            // The last holder lost its lock, and a transaction of its own on another connection has not ended yet.
            request.pause(GUARD_PAUSE);
        }
        return false;
    }

    private Answer ask(LockRequest request, long waitMillis, BooleanSupplier mustLeave) throws SQLException {
        boolean[] left = {false};
        try {
            return ServerWait.run(request, pin, statements, waitMillis, () -> left[0] = mustLeave.getAsBoolean());
        } catch (SQLException failure) {
            if (sql.isDeadlock(failure)) {
                throw new KeyLockDeadlockException("the server found a cycle of locks among instances", failure);
            }
            // A statement that is stopped may have got the lock first.
            Answer answer;
            try {
                answer = statements.look(Exchange.within(request, pin));
            } catch (SQLException unknown) {
                pin.discard();
                failure.addSuppressed(unknown);
                throw failure;
            }
            if (answer.yes() || sql.isOutOfTime(failure) || left[0] || !request.mayWait()) {
                return answer;
            }
            throw failure;
        }
    }

    private void note(LockRequest request, Answer answer) throws SQLException {
        if (!answer.writable()) {
            throw new SQLException("The server is read-only, as a replica is, so its locks would exclude nobody on the"
                    + " primary. Give KeyLock a pool of connections to the one writable primary.");
        }
        holder = answer.holder();
        sessionId = answer.session();
        if (holder != Answer.NOBODY) {
            request.reportHolder(statements.describe(answer));
        }
    }

    /** Only a lock that has a heartbeat, or a link for one, may ask. */
    private LockSql.IdleLimit idleLimit() {
        return requireNonNull(sql.idleLimit());
    }

    private Liveness liveness() {
        return idleLimit().liveness();
    }

    /** False if it was declined. */
    boolean releaseAndRestore(Exchange exchange) throws SQLException {
        return exchange.attempt(idleLimit().releaseAndRestore(statements), liveness());
    }

    /** Sees that the server ends the session if this host vanishes, and not before. */
    void limit(LockRequest request) throws SQLException {
        if (link != null) {
            boolean limited = Heartbeat.covers(link, lease);
            heartbeat = Heartbeat.join(link, lease);
            if (!limited) {
                Exchange.within(request, pin).execute(liveness().limit(lease));
            }
        }
    }

    /** True if the session is now to be restored. */
    boolean leaveHeartbeat() {
        Heartbeat shared = heartbeat;
        heartbeat = null;
        return shared != null && shared.leave();
    }

    void restore(Exchange exchange) {
        try {
            exchange.execute(liveness().restore());
        } catch (SQLException | RuntimeException unknown) {
            pin.discard();
        }
    }

    /** The id of the connection that had the lock when {@link #take} ended. */
    long holder() {
        return holder;
    }

    @Override
    public boolean confirm() throws SQLException {
        return together.confirm(List.of(this)).get(0);
    }

    @Override
    public boolean release() throws SQLException {
        return together.release(List.of(this)).get(0);
    }

    /** The connection goes with the lock. After a commit in doubt, the next holder must look at the guard itself. */
    @Override
    public @Nullable Grant passOn() {
        boolean goesOn = ++holders <= MOST_IN_A_RUN && System.nanoTime() - takenAt < LONGEST_RUN_NANOS;
        return goesOn && CommitsInDoubt.ofThisThread() == null && sessionIsUnbroken.getAsBoolean() && pin.leaveThread()
                ? this
                : null;
    }

    @Override
    public void takeOver() {
        pin.joinThread();
    }

    /**
     * A permit is granted without a look at the guard's slots, where a commit that has outlived its own permit still counts. A
     * supervised transaction has begun already, so the guard's statement would fix its snapshot ahead of its further keys.
     */
    @Override
    public boolean guards(Transaction transaction) {
        return (!isPermit || pin.supervisor() != null) && pin.carries(transaction) && sessionIsUnbroken.getAsBoolean();
    }
}
