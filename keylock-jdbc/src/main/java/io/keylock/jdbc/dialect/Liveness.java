package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a database is told to end a session whose client has vanished, so that its locks come free. */
public interface Liveness {
    /** How long a vanished client keeps its locks, unless set otherwise. */
    Duration DEFAULT_LEASE = Duration.ofSeconds(50);

    /** Sends nothing. Null if a living client could not be told from a vanished one, so that no limit may be set. */
    @Nullable
    Link linkOf(Connection connection) throws SQLException;

    /** The statement that sets the limit, and remembers the session's own setting if it has not yet. */
    String limit(Duration lease);

    /** The statement that puts the session's own setting back. */
    String restore();

    /** Runs a statement that takes or gives back one lock and changes the limit. Every call sends two, so it may be kept prepared. */
    void execute(Connection connection, String sql) throws SQLException;

    /** Whether a statement that was to change the limit on a condition found it false, and changed nothing. */
    boolean isDeclined(SQLException failure);

    /**
     * A driver's link to its server.
     *
     * @param identity the same object for the same link, whatever wraps the connection
     * @param session the session's id as the driver knows it, which a proxy may have made up
     * @param beat null if the operating system answers for the client
     */
    record Link(Object identity, long session, @Nullable Beat beat) {}

    /** Shows the server that the client lives, unseen by the connection's user. It may block. */
    interface Beat {
        /** Sends one. */
        void send() throws Exception;
    }
}
