package io.keylock.jdbc.pinning;

import io.keylock.jdbc.transaction.FollowedTransaction;
import io.keylock.spi.TransactionScope.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** For backends: a connection that stays out of its pool until this is closed, by the thread or the call that pinned it. */
public final class PinnedConnection implements AutoCloseable {
    /** The pins of the connection's pool. */
    interface Pins {
        /** As {@link #poolQueueMark}. */
        long queueMark();

        PinnedConnection pinApart() throws SQLException;

        /** The calling thread is lent it from now on. */
        void remember(BorrowedConnection borrowed);

        /** False if it was not the calling thread's. */
        boolean forget(BorrowedConnection borrowed);
    }

    private final Pins pins;
    private final Runnable beforeUnpin;
    private final BorrowedConnection borrowed;
    private boolean closed;

    PinnedConnection(BorrowedConnection borrowed, Pins pins, Runnable beforeUnpin) {
        this.pins = pins;
        this.beforeUnpin = beforeUnpin;
        this.borrowed = borrowed;
    }

    /** The pool's connection, for the backend's own statements. A transaction may be open on it. Never close it. */
    public Connection connection() {
        return borrowed.connection;
    }

    /** The schema that the pool's connections begin in, whatever this one has been switched to. */
    public @Nullable String poolSchema() {
        return borrowed.defaults.schema();
    }

    /** -1 if nobody waits for the pool. Otherwise a number that stays the same for as long as the pool serves nobody. */
    public long poolQueueMark() {
        return pins.queueMark();
    }

    /** Whether the transaction is known to commit on this connection. */
    public boolean carries(Transaction transaction) {
        return transaction instanceof FollowedTransaction followed && Handle.behind(followed.connection()) == borrowed;
    }

    /** Whether the application has it too. */
    public boolean isLent() {
        return borrowed.isLent();
    }

    /** Borrows another connection of the pool, which is lent to nobody. This pin may be closed. */
    public PinnedConnection another() throws SQLException {
        return pins.pinApart();
    }

    /**
     * Takes the connection from the calling thread, as if it had returned to its pool. Any thread may then {@link #joinThread}, or close this.
     *
     * @return false if it is not that thread's, is in use besides this pin, or is known to be broken
     */
    public boolean leaveThread() {
        return borrowed.isKeptByOnePin() && pins.forget(borrowed);
    }

    /** Makes it the calling thread's, after {@link #leaveThread}. */
    public void joinThread() {
        pins.remember(borrowed);
    }

    /** Whether a result is streaming on the connection, which takes no statement until that has ended. */
    public boolean isStreaming() {
        return borrowed.isStreaming();
    }

    /** False while a result is streaming, or a failed statement has aborted the open transaction. */
    public boolean takesStatements() {
        return borrowed.takesStatements();
    }

    /** Who has a say in the borrowers' calls, if anybody. */
    public @Nullable Supervisor supervisor() {
        return borrowed.supervisor;
    }

    /** Sets or removes that. */
    public void supervise(@Nullable Supervisor supervisor) {
        borrowed.supervisor = supervisor;
    }

    /** Turns autocommit off, and sees that this is not taken for the pool's own setting. */
    public void leaveAutoCommit() throws SQLException {
        borrowed.defaults.learn(PoolDefaults.Setting.AUTO_COMMIT, borrowed.connection);
        borrowed.connection.setAutoCommit(false);
    }

    /**
     * Runs the action once that result or transaction has ended, on the thread that ends it, and before the connection returns
     * to the pool. The pin may be closed meanwhile.
     *
     * @return false if no borrower has the connection, so that the action would never run
     */
    public boolean onceItTakesStatements(Runnable action) {
        return borrowed.defer(action);
    }

    /** Ends the connection now, with its locks and any open transaction, and sees that the pool never lends it again. */
    public void discard() {
        borrowed.discard();
    }

    /** Lets the connection return to the pool, once no other pin or borrower has it. */
    @Override
    public void close() throws SQLException {
        if (!closed) {
            closed = true;
            beforeUnpin.run();
            borrowed.unpin();
        }
    }
}
