package io.keylock.jdbc.session;

import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.LockMode;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One database's names, statements and error codes for locks that belong to a session. */
public interface LockSql {
    /** The backend's name, as in {@code keylock.backend}. */
    String name();

    /** Throws a setup exception unless the product, as JDBC names it, is this database. */
    void requireProduct(String product);

    /** Throws a setup exception if the statements of a connection with that URL may reach several sessions. */
    default void requireSingleSession(@Nullable String url) {}

    /** Whether all schemas of a server share its locks, so that the pool's schema is the default namespace. */
    boolean locksAreServerWide();

    /** Before each try at a lock. Throws if the session must not take one, and leaves its other locks alone. */
    default void admit(Exchange exchange, Duration lease) throws SQLException {}

    /** Stops the driver from reconnecting silently. The result is true while the session is known to have its locks. */
    BooleanSupplier watchSession(PinnedConnection pin) throws SQLException;

    /** Throws a setup exception if a lock cannot be kept on a connection that runs no transaction. */
    default void requireCalls() {}

    /** As {@link io.keylock.spi.LockBackend#sharesKeys}. */
    default boolean sharesKeys() {
        return false;
    }

    /** As {@link io.keylock.spi.LockBackend#mostPermits}. */
    default int mostPermits() {
        return 0;
    }

    /**
     * The statements for a key, whose commit guard has that name. They serve one try on one connection and then its
     * grant, so they may remember what they took.
     */
    Statements statementsFor(String namespace, String key, String guard, LockMode mode);

    /** Null if {@link #admit} sees to it that the locks of a vanished host come free. */
    default @Nullable IdleLimit idleLimit() {
        return null;
    }

    /**
     * Takes exclusive locks in order without waiting, and answers with their number. It stops before the first that is busy or
     * guarded, and takes none unless the server is writable.
     */
    Answer takeFree(Exchange exchange, List<Statements> locks) throws SQLException;

    /** Answers with a 1 for each lock that the session (null for this one) has, and a 0 for each other. */
    Answer areHeld(Exchange exchange, List<Statements> locks, @Nullable Long session) throws SQLException;

    /** As {@link #areHeld} for this session, and gives the locks back. */
    Answer release(Exchange exchange, List<Statements> locks) throws SQLException;

    /** Its part in the table for work that runs once a period. */
    IntervalSql intervals();

    /** Whether the server found a cycle of such locks. */
    boolean isDeadlock(SQLException failure);

    /** Whether a statement was stopped because its wait had run out. */
    boolean isOutOfTime(SQLException failure);

    /** The statements on one key's lock. */
    interface Statements {
        /**
         * Takes the lock if the server is writable, waiting for up to that long. After a no, it has no part of the lock.
         *
         * <p>A server waits for one name at a time, so a waiter for a permit queues for a name that all comers pass, and
         * keeps that while it polls: nobody overtakes it, and only one polls. It stops once it is {@linkplain
         * Exchange#isCancelled cancelled}.
         */
        Answer take(Exchange exchange, long waitMillis) throws SQLException;

        /** Asks who has the lock, before a try or after one that failed. Yes means that the try got it, and no leaves no part of it. */
        Answer look(Exchange exchange) throws SQLException;

        /** Names the holder in an answer, for a person. */
        String describe(Answer answer);
    }

    /** A limit on a session's silence, which it has only while it has locks. */
    interface IdleLimit {
        /** How it is set, and kept from ending a living session. */
        Liveness liveness();

        /**
         * Takes the lock and sets the limit, if the lock and its guard are free, the server is writable and the session
         * has that id. Otherwise it is {@linkplain Liveness#isDeclined declined}.
         */
        String takeAndLimit(Statements lock, long session, Duration lease);

        /** Gives the lock back and restores the session, if it has the lock and the server is writable. Or is declined. */
        String releaseAndRestore(Statements lock);
    }
}
