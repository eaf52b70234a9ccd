package io.keylock.jdbc.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * A session that is about to be sent a COMMIT. If the client gives up on it, the commit can take effect for as long as
 * the session exists.
 */
public abstract class CommittingSession {
    /** A session that is still idle after this has not heard that its client has gone. */
    static final long SECONDS_BEFORE_KILL = 2;

    private final Connection driversConnection;
    private final long sentAt = System.nanoTime();

    CommittingSession(Connection driversConnection) {
        this.driversConnection = driversConnection;
    }

    /** Whether the driver has closed the connection, as it does when it gives up on an answer. */
    public boolean isCutOff() {
        try {
            return driversConnection.isClosed();
        } catch (SQLException broken) {
            return true;
        }
    }

    /** Whether a conflict that the commit failed with can be trusted to have rolled everything back. */
    public boolean rollsBackOnConflict() {
        return false;
    }

    /** Asks through another connection of the same pool whether the commit can no longer take effect. */
    public abstract boolean isSettled(Connection other) throws SQLException;

    Duration age() {
        return Duration.ofNanos(System.nanoTime() - sentAt);
    }
}
