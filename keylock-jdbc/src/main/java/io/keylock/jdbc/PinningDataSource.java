package io.keylock.jdbc;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.pinning.CallPins;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.pinning.PoolPins;
import io.keylock.jdbc.transaction.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Lets a lock and the transactions under it share one pooled connection. Wrap the pool in it, and give it to the
 * backend, the transaction manager and everything else that used the pool.
 *
 * <p>While a thread has a connection pinned, {@link #getConnection()} on that thread lends it that connection, to one
 * borrower at a time. Otherwise it behaves as the pool does.
 */
public final class PinningDataSource extends DelegatingDataSource implements AutoCloseable {
    private final PoolPins pins = new PoolPins(this::obtainTargetDataSource);
    private final CallPins callPins = new CallPins(pins, this::obtainTargetDataSource);

    /**
     * Wraps a pool.
     *
     * @throws IllegalArgumentException unless it is known to be a plain pool. A data source that routes, selects a schema or follows transactions belongs outside.
     */
    public PinningDataSource(DataSource pool) {
        super(requirePlain(requireNonNull(pool, "pool")));
    }

    @Override
    public Connection getConnection() throws SQLException {
        return pins.lend();
    }

    /**
     * For backends: keeps the calling thread's connection out of the pool until the pin is closed. That is the
     * connection of its open transaction, else of its open-in-view session, else one that it has pinned already, else
     * a newly borrowed one. A connection on which a result is streaming is passed over.
     */
    public PinnedConnection pin() throws SQLException {
        return pins.pin();
    }

    /** For backends: whether {@link #pin()} would find a connection without borrowing one. */
    public boolean callerHasConnection() {
        return pins.callerHasConnection();
    }

    /** For backends: the connections of asynchronous calls, which no thread is lent. */
    public CallPins callPins() {
        return callPins;
    }

    /** Closes the pool, if it can be closed. */
    @Override
    public void close() throws SQLException {
        if (obtainTargetDataSource() instanceof AutoCloseable pool) {
            try {
                pool.close();
            } catch (Exception failure) {
                throw new SQLException("Could not close the pool", failure);
            }
        }
    }

    private static DataSource requirePlain(DataSource pool) {
        String reason = Pools.whyNotPlain(pool);
        if (reason != null) {
            throw new IllegalArgumentException("A PinningDataSource lends one connection again and again, so it wraps"
                    + " only a plain pool, and " + reason
                    + ". Wrap each pool itself (HikariCP, DBCP2, Tomcat's or Druid),"
                    + " once, and put that data source around the result. Or give the backend a pool for locks alone, or"
                    + " choose another backend.");
        }
        return pool;
    }
}
