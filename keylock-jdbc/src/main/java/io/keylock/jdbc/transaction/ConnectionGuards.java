package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.Dialect;
import io.keylock.jdbc.dialect.Dialect.NamedLocks.Name;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.Heartbeat;
import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.spi.TransactionScope.Guard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The commit guards that one connection holds as locks of its session. A pooled connection keeps such locks, so whenever it is not known that
 * they are gone, the connection is aborted.
 */
final class ConnectionGuards {
    private final Connection connection;
    private final List<Object> resources;
    private final Map<String, Name> held = new HashMap<>(0);
    private Dialect.@Nullable NamedLocks locks;
    private @Nullable Heartbeat heartbeat;
    private @Nullable Runnable stopListening;
    private @Nullable Runnable stopWatchingPool;

    ConnectionGuards(Connection connection, List<Object> resources) {
        this.connection = connection;
        this.resources = resources;
    }

    boolean holds(String name) {
        return held.containsKey(name);
    }

    /** Takes all the guards or none. If it only passes them, it waits until they are free. */
    void take(List<Guard> guards, boolean onlyPass, ThreadGuards ofThread) {
        if (guards.isEmpty()) {
            return;
        }
        Map<String, Guard> wanted = new HashMap<>();
        Map<String, Name> uses = new HashMap<>();
        GuardWait wait = new GuardWait(connection, guards);
        boolean keep = false;
        try {
            Dialect.NamedLocks named = Dialects.of(connection).namedLocks();
            if (named == null) {
                return;
            }
            locks = named;
            String schema = connection.getCatalog();
            guards.forEach(guard -> wanted.put(GuardName.of(schema, guard.namespace(), guard.key()), guard));
            wanted.keySet().removeIf(ofThread::holds);
            Map<String, Name> byText = new HashMap<>();
            wanted.forEach((name, guard) -> byText.put(name, new Name(name, guard.mode())));
            if (onlyPass) {
                GuardWait.Question pass = names ->
                        named.busy(connection, names.stream().map(byText::get).toList());
                wait.until(wanted, pass, pass);
                return;
            }
            uses.putAll(byText);
            if (stopWatchingPool == null) {
                stopWatchingPool = PoolHooks.abortIfReclaimed(connection, () -> true);
            }
            wait.until(
                    wanted,
                    names -> takeLimited(
                            named, names.stream().map(uses::get).toList(), GuardWait.leaseOf(wanted.values())),
                    names ->
                            named.take(connection, names.stream().map(uses::get).toList()));
            keep = true;
        } catch (SQLFeatureNotSupportedException turnedOff) {
            // The start-up line has said so.
            uses.clear();
        } catch (SQLException | InterruptedException failure) {
            throw guards.get(0).refusal(failure);
        } finally {
            if (keep) {
                hold(uses);
            } else {
                release(uses.values(), held.isEmpty(), wait.silenceMillis());
            }
            stopWatchingPoolIfFree();
            wait.close();
        }
    }

    void release() {
        if (stopListening != null) {
            stopListening.run();
            stopListening = null;
        }
        release(held.values(), true, Silence.LONGEST_MILLIS);
        held.clear();
        stopWatchingPoolIfFree();
    }

    private void stopWatchingPoolIfFree() {
        if (stopWatchingPool != null && held.isEmpty()) {
            stopWatchingPool.run();
            stopWatchingPool = null;
        }
    }

    /** Sees that the server ends the session, with its guards, if this host vanishes. */
    private List<String> takeLimited(Dialect.NamedLocks named, List<Name> names, Duration lease) throws SQLException {
        Liveness.Link link = lease.isZero() ? null : named.liveness().linkOf(connection);
        if (link == null) {
            return named.take(connection, names);
        }
        boolean limited = Heartbeat.covers(link, lease);
        Heartbeat earlier = heartbeat;
        // First, so that the session is restored even if the statement fails.
        heartbeat = Heartbeat.join(link, lease);
        if (earlier != null) {
            earlier.leave();
        }
        return limited ? named.take(connection, names) : named.takeAndLimit(connection, names, lease);
    }

    private <T> T bound(int silenceMillis, Silence.Work<T> work) throws SQLException {
        return Silence.bound(connection, silenceMillis, () -> PoolHooks.abort(connection), work);
    }

    private void hold(Map<String, Name> names) {
        held.putAll(names);
        if (stopListening == null) {
            // Hibernate can be told to give the connection back with the commit, before any of Spring's callbacks.
            stopListening = PersistenceContexts.beforeConnectionRelease(
                    resources.stream()
                            .map(BoundResources::get)
                            .filter(Objects::nonNull)
                            .toList(),
                    this::release);
        }
    }

    private void release(Collection<Name> names, boolean last, int silenceMillis) {
        boolean restore = false;
        if (last && heartbeat != null) {
            restore = heartbeat.leave();
            heartbeat = null;
        }
        Dialect.NamedLocks named = locks;
        if (named == null || (names.isEmpty() && !restore)) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            boolean restoring = restore;
            bound(silenceMillis, () -> {
                if (restoring) {
                    named.releaseAndRestore(connection, List.copyOf(names));
                } else {
                    named.release(connection, List.copyOf(names));
                }
                return true;
            });
        } catch (SQLException | RuntimeException unknown) {
            PoolHooks.abort(connection);
            PoolHooks.evict(connection);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
