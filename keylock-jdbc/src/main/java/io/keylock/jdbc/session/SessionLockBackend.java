package io.keylock.jdbc.session;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.jdbc.transaction.Pools;
import io.keylock.spi.Grant;
import io.keylock.spi.Intervals;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockRequest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Locks keys in the session of the connection that the caller's transactions use. */
public abstract class SessionLockBackend implements LockBackend {
    private final LockSql sql;
    private final PinningDataSource dataSource;
    private final @Nullable String namespace;
    private final Connections connections;
    private final WaitingRoom room;
    private final SessionLocks together;
    private final Duration lease;
    private final IntervalTable intervals;
    private volatile MissingTable missingTable = script -> {};
    private volatile boolean singleSession;

    /** Creates one, without connecting. */
    protected SessionLockBackend(LockSql sql, Settings settings) {
        this.sql = sql;
        this.dataSource = settings.dataSource;
        this.namespace = settings.namespace;
        this.together = new SessionLocks(dataSource, sql);
        this.lease = settings.lease;
        this.connections =
                new Connections(dataSource, settings.callConnections, "keylock." + sql.name() + ".call-connections");
        this.room = new WaitingRoom(settings.waitingConnections);
        this.intervals = new IntervalTable(dataSource, sql, this::namespaceOf);
    }

    /**
     * Connects, to find at start-up what would fail the first lock.
     *
     * @throws KeyLockSetupException if it is another database, a connection may not be one session, or there is no namespace
     */
    public void verify() throws SQLException {
        try (PinnedConnection pin = dataSource.pin()) {
            sql.requireProduct(pin.connection().getMetaData().getDatabaseProductName());
            requireSingleSession(pin);
            namespaceOf(pin);
            sql.admit(Exchange.patient(pin), lease);
        }
    }

    @Override
    public String name() {
        return sql.name();
    }

    @Override
    public String namespace() {
        return namespace == null ? "" : namespace;
    }

    @Override
    public @Nullable Grant acquire(LockRequest request) throws Exception {
        return new Acquisition(request, connections, room, pin -> lockOn(pin, request)).run();
    }

    @Override
    public List<Grant> acquireFree(List<LockRequest> requests) throws SQLException {
        if (requests.isEmpty()
                || !requests.stream().allMatch(request -> request.mode().isExclusive())
                || !dataSource.callerHasConnection()) {
            return List.of();
        }
        List<PinnedConnection> pins = new ArrayList<>(requests.size());
        List<SessionLock> locks = new ArrayList<>(requests.size());
        try {
            for (LockRequest request : requests) {
                PinnedConnection pin = dataSource.pin();
                pins.add(pin);
                locks.add(lockOn(pin, request));
            }
        } catch (SQLException | RuntimeException | Error failure) {
            for (PinnedConnection pin : pins) {
                pin.close();
            }
            throw failure;
        }
        return List.copyOf(locks.subList(0, together.takeFree(requests.get(0), locks)));
    }

    @Override
    public List<Boolean> confirmAll(List<Grant> grants) throws SQLException {
        return together.confirm(grants.stream().map(SessionLock.class::cast).toList());
    }

    @Override
    public List<Boolean> releaseAll(List<Grant> grants) throws SQLException {
        return together.release(grants.stream().map(SessionLock.class::cast).toList());
    }

    @Override
    public Intervals intervals() {
        intervals.require(missingTable);
        return intervals;
    }

    /** For KeyLock's Boot configuration: sets what {@link #intervals()} tries if its table is missing. */
    public void whenIntervalTableIsMissing(MissingTable remedy) {
        missingTable = remedy;
    }

    @Override
    public boolean servesCalls() {
        sql.requireCalls();
        connections.requireRoomForACall();
        return true;
    }

    @Override
    public boolean sharesKeys() {
        return sql.sharesKeys();
    }

    @Override
    public int mostPermits() {
        return sql.mostPermits();
    }

    @Override
    public Duration lease() {
        return lease;
    }

    @Override
    public boolean callerMayGoFirst() {
        return dataSource.callerHasConnection();
    }

    @Override
    public String toString() {
        return "shared by all instances on that server with "
                + (namespace == null
                        ? "the same " + (sql.locksAreServerWide() ? "schema" : "database")
                        : "the namespace '" + namespace + "'");
    }

    private SessionLock lockOn(PinnedConnection pin, LockRequest request) throws SQLException {
        String key = request.key();
        requireSingleSession(pin);
        String guard = GuardName.of(pin.poolSchema(), namespace(), key);
        return new SessionLock(
                pin,
                together,
                sql,
                sql.statementsFor(namespaceOf(pin), key, guard, request.mode()),
                request.mode(),
                lease);
    }

    /** A wrapping driver shows only in the pool's URL, and a pool that was given a data source has none. */
    private void requireSingleSession(PinnedConnection pin) throws SQLException {
        if (!singleSession) {
            sql.requireSingleSession(configuredUrl());
            sql.requireSingleSession(pin.connection().getMetaData().getURL());
            singleSession = true;
        }
    }

    /** The URL that the pool was given, if it shows one. */
    protected final @Nullable String configuredUrl() {
        return Pools.urlOf(requireNonNull(dataSource.getTargetDataSource()));
    }

    private String namespaceOf(PinnedConnection pin) {
        if (namespace != null || !sql.locksAreServerWide()) {
            return namespace();
        }
        String schema = pin.poolSchema();
        if (schema == null || schema.isEmpty()) {
            throw new KeyLockSetupException(
                    "The pool's connections have no schema to serve as the locks' namespace.",
                    "Name one in the JDBC URL, or set a namespace (keylock." + name() + ".namespace).");
        }
        // On some servers two spellings are one schema.
        return schema.toLowerCase(Locale.ROOT);
    }

    /** What a database's builder collects. Each value is checked as it is given. */
    public static final class Settings {
        private final String name;
        private final PinningDataSource dataSource;
        private @Nullable String namespace;
        private int waitingConnections = 1;
        private int callConnections;
        private Duration lease = Liveness.DEFAULT_LEASE;

        /** Starts with a {@link PinningDataSource}, or a wrapper of one. */
        public Settings(String name, DataSource dataSource) {
            this.name = name;
            this.dataSource = pinning(requireNonNull(dataSource, "dataSource"));
        }

        /** In place of the pool's schema. */
        public void namespace(String namespace) {
            if (requireNonNull(namespace, "namespace").isBlank()) {
                throw new IllegalArgumentException("A namespace must not be blank. Leave it out to use the default.");
            }
            this.namespace = namespace;
        }

        /** How many connections may be borrowed to wait in the server. */
        public void waitingConnections(int waitingConnections) {
            if (waitingConnections < 0) {
                throw new IllegalArgumentException(
                        "waitingConnections must not be negative, but got " + waitingConnections);
            }
            this.waitingConnections = waitingConnections;
        }

        /** How many connections asynchronous calls may keep, in place of half the pool. */
        public void callConnections(int callConnections) {
            if (callConnections < 1) {
                throw new IllegalArgumentException("callConnections must be 1 or more, but got " + callConnections);
            }
            this.callConnections = callConnections;
        }

        /** How long a vanished holder's key stays taken, rounded down to seconds. Zero leaves that to the server. */
        public void lease(Duration lease) {
            if (!requireNonNull(lease, "lease").isZero()
                    && (lease.toSeconds() < 1 || lease.compareTo(Duration.ofDays(1)) > 0)) {
                throw new IllegalArgumentException(
                        "lease must be from 1 second to 1 day, or zero for none, but got " + lease);
            }
            this.lease = Duration.ofSeconds(lease.toSeconds());
        }

        private PinningDataSource pinning(DataSource dataSource) {
            if (Pools.routes(dataSource)) {
                throw new IllegalArgumentException(
                        "The " + name + " backend keeps all locks on one writable server, but got a data"
                                + " source that routes among pools. Give it the PinningDataSource of that server's pool.");
            }
            SQLException cause = null;
            try {
                if (dataSource.isWrapperFor(PinningDataSource.class)) {
                    return dataSource.unwrap(PinningDataSource.class);
                }
            } catch (SQLException failure) {
                cause = failure;
            }
            throw new IllegalArgumentException(
                    "The " + name + " backend needs a PinningDataSource, but got a "
                            + dataSource.getClass().getName()
                            + ". Otherwise each call takes two connections, and callers starve the pool. Wrap the pool in"
                            + " new PinningDataSource(pool), and give that to the transaction manager too.",
                    cause);
        }
    }
}
