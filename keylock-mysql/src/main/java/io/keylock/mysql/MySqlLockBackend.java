package io.keylock.mysql;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.session.SessionLockBackend;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Locks keys with {@code GET_LOCK} on MySQL or MariaDB, on the connection that the caller's transactions use. A call
 * takes one connection, and a transaction on it cannot commit once the lock is gone.
 *
 * <pre>{@code
 * DataSource dataSource = new PinningDataSource(pool);   // the transaction manager gets this too
 * KeyLockManager locks = new DistributedKeyLockManager(MySqlLockBackend.builder(dataSource).build());
 * }</pre>
 *
 * <p>Every instance must reach the same writable server, with a session of its own for each connection.
 */
public final class MySqlLockBackend extends SessionLockBackend {
    private MySqlLockBackend(Builder builder) {
        super(new MySqlLockSql(), builder.settings);
        SingleSession.requireIfMySql(configuredUrl());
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
        return "MySQL named locks, " + super.toString();
    }

    /** Collects a backend's settings. */
    public static final class Builder {
        private final SessionLockBackend.Settings settings;

        private Builder(DataSource dataSource) {
            settings = new SessionLockBackend.Settings(MySqlLockSql.NAME, dataSource);
        }

        /**
         * Instances exclude each other only within one namespace, since a server's lock names are shared by all its
         * schemas. By default it is the pool's schema, in lower case.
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
         * How long the key of a holder that has vanished or is paused stays taken: 50 seconds by default, and from 1 second
         * to 1 day, rounded down to seconds. A living holder keeps its key. Zero leaves {@code wait_timeout} alone.
         */
        public Builder lease(Duration lease) {
            settings.lease(lease);
            return this;
        }

        /**
         * Returns the backend, without connecting.
         *
         * @throws KeyLockSetupException if the pool's URL spreads a connection over several sessions
         */
        public MySqlLockBackend build() {
            return new MySqlLockBackend(this);
        }
    }
}
