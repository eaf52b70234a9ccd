package io.keylock.postgresql;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.session.SessionLockBackend;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Locks keys with PostgreSQL's advisory locks, on the connection that the caller's transactions use. A call takes one
 * connection, and a transaction on it cannot commit once the lock is gone.
 *
 * <pre>{@code
 * DataSource dataSource = new PinningDataSource(pool);   // the transaction manager gets this too
 * KeyLockManager locks = new DistributedKeyLockManager(PostgreSqlLockBackend.builder(dataSource).build());
 * }</pre>
 *
 * <p>Every instance must reach the same database on the primary.
 */
public final class PostgreSqlLockBackend extends SessionLockBackend {
    /** What stands between the application's pool and the server, such as PgBouncer. */
    public enum Pooler {
        /** Nothing. A pooler that is found all the same is refused, since its mode cannot be told. */
        NONE,
        /** One that keeps each connection on one session of the server for as long as it is open. */
        SESSION,
        /**
         * One that may give each transaction another session. A key then covers one transaction and ends with it.
         * Statements under the key before or after that transaction are refused.
         */
        TRANSACTION
    }

    private PostgreSqlLockBackend(Builder builder) {
        super(
                new PostgreSqlLockSql(builder.pooler != Pooler.NONE, builder.pooler == Pooler.TRANSACTION),
                builder.settings);
    }

    /**
     * Starts a backend on a pool.
     *
     * @param dataSource a {@link PinningDataSource}, or a wrapper of one
     */
    public static Builder builder(DataSource dataSource) {
        return new Builder(dataSource);
    }

    @Override
    public String toString() {
        return "PostgreSQL advisory locks, " + super.toString();
    }

    /** Collects a backend's settings. */
    public static final class Builder {
        private final SessionLockBackend.Settings settings;
        private Pooler pooler = Pooler.NONE;

        private Builder(DataSource dataSource) {
            settings = new SessionLockBackend.Settings(PostgreSqlLockSql.NAME, dataSource);
        }

        /**
         * Instances exclude each other only within one database and one namespace. By default there is none, so all
         * schemas of a database share their keys.
         */
        public Builder namespace(String namespace) {
            settings.namespace(namespace);
            return this;
        }

        /**
         * How many connections may be borrowed to wait in the server for other instances' keys: 1 by default. Further
         * waiters share them, and poll in between.
         */
        public Builder waitingConnections(int waitingConnections) {
            settings.waitingConnections(waitingConnections);
            return this;
        }

        /**
         * How many connections asynchronous calls may keep for their keys, one for each call: by default half the pool, or 5
         * if it has no known size. Further calls wait. Each level of calls within calls may take one more.
         */
        public Builder callConnections(int callConnections) {
            settings.callConnections(callConnections);
            return this;
        }

        /**
         * About how long the key of a holder whose host has vanished stays taken: 50 seconds by default, and from 1 second
         * to 1 day, rounded down to seconds. A living holder keeps its key. Zero leaves the server's keep-alives alone.
         */
        public Builder lease(Duration lease) {
            settings.lease(lease);
            return this;
        }

        /** The pooler in front of the server: {@link Pooler#NONE} by default. */
        public Builder pooler(Pooler pooler) {
            this.pooler = requireNonNull(pooler, "pooler");
            return this;
        }

        /** Returns the backend, without connecting. */
        public PostgreSqlLockBackend build() {
            return new PostgreSqlLockBackend(this);
        }
    }
}
