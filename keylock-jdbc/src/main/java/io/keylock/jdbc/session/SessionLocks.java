package io.keylock.jdbc.session;

import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.LockRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Takes, checks and gives back any number of locks, with a statement for each thousand on a connection. */
final class SessionLocks implements SessionLock.Together {
    static final int IN_A_STATEMENT = 1_000;

    private final PinningDataSource dataSource;
    private final LockSql sql;

    SessionLocks(PinningDataSource dataSource, LockSql sql) {
        this.dataSource = dataSource;
        this.sql = sql;
    }

    /** Takes the first so many of one connection's locks, and unpins the others. */
    int takeFree(LockRequest request, List<SessionLock> locks) throws SQLException {
        PinnedConnection pin = locks.get(0).pin;
        int taken = 0;
        try {
            for (SessionLock lock : locks) {
                lock.limit(request);
            }
            for (List<SessionLock> some : inStatements(locks)) {
                Answer answer = sql.takeFree(Exchange.within(request, pin), statementsOf(some));
                int count = Integer.parseInt(answer.result());
                if (count > 0) {
                    requireWritable(answer);
                }
                some.forEach(lock -> lock.sessionId = answer.session());
                taken += count;
                if (count < some.size()) {
                    break;
                }
            }
            return taken;
        } catch (SQLException | RuntimeException | Error unknown) {
            taken = 0;
            pin.discard();
            throw unknown;
        } finally {
            for (SessionLock lock : locks.subList(taken, locks.size())) {
                if (lock.leaveHeartbeat()) {
                    lock.restore(Exchange.within(request, pin));
                }
                lock.pin.close();
            }
        }
    }

    @Override
    public List<Boolean> confirm(List<SessionLock> locks) throws SQLException {
        Map<SessionLock, Boolean> stood = new LinkedHashMap<>();
        for (List<SessionLock> group : byConnection(locks)) {
            confirm(group, stood);
        }
        return locks.stream().map(lock -> stood.getOrDefault(lock, false)).toList();
    }

    @Override
    public List<Boolean> release(List<SessionLock> locks) throws SQLException {
        Map<SessionLock, Boolean> stood = new LinkedHashMap<>();
        SQLException first = null;
        for (List<SessionLock> group : byConnection(locks)) {
            try {
                release(group, stood);
            } catch (SQLException | RuntimeException failure) {
                if (first == null) {
                    first = failure instanceof SQLException known ? known : new SQLException(failure);
                }
            }
        }
        if (first != null) {
            throw first;
        }
        return locks.stream().map(lock -> stood.getOrDefault(lock, false)).toList();
    }

    private void confirm(List<SessionLock> group, Map<SessionLock, Boolean> stood) throws SQLException {
        SessionLock first = group.get(0);
        boolean streaming = first.pin.isStreaming();
        try (PinnedConnection other = streaming ? dataSource.pin() : null) {
            for (List<SessionLock> some : inStatements(group)) {
                Answer answer = sql.areHeld(
                        Exchange.patient(other == null ? first.pin : other),
                        statementsOf(some),
                        streaming ? first.sessionId : null);
                requireWritable(answer);
                read(answer, some, stood);
            }
        }
    }

    private void release(List<SessionLock> group, Map<SessionLock, Boolean> stood) throws SQLException {
        PinnedConnection pin = group.get(0).pin;
        try {
            if (pin.takesStatements()) {
                stood.putAll(unlock(group));
                return;
            }
            // Asked first, since another thread may end the stream at any time.
            try {
                confirm(group, stood);
            } finally {
                if (pin.takesStatements() || !pin.onceItTakesStatements(() -> unlockQuietly(group))) {
                    unlock(group);
                }
            }
        } finally {
            for (SessionLock lock : group) {
                lock.pin.close();
            }
        }
    }

    private void unlockQuietly(List<SessionLock> group) {
        try {
            unlock(group);
        } catch (SQLException | RuntimeException discarded) {
            // The locks have ended with their connection, and their holder has left.
        }
    }

    /** Gives back locks of one connection, which stays pinned. */
    @Override
    public Map<SessionLock, Boolean> unlock(List<SessionLock> group) throws SQLException {
        SessionLock first = group.get(0);
        boolean restore = false;
        for (SessionLock lock : group) {
            restore |= lock.leaveHeartbeat();
        }
        Map<SessionLock, Boolean> stood = new LinkedHashMap<>();
        Answer last = null;
        try {
            if (restore && group.size() == 1 && first.releaseAndRestore(Exchange.patient(first.pin))) {
                stood.put(first, true);
                return stood;
            }
            for (List<SessionLock> some : inStatements(group)) {
                last = sql.release(Exchange.patient(first.pin), statementsOf(some));
                read(last, some, stood);
            }
        } finally {
            // Also after a plain "not yours": a proxy may have sent that to another session.
            if (stood.size() < group.size() || stood.containsValue(false)) {
                first.pin.discard();
            }
        }
        if (restore) {
            first.restore(Exchange.patient(first.pin));
        }
        if (last != null) {
            requireWritable(last);
        }
        return stood;
    }

    private static void read(Answer answer, List<SessionLock> some, Map<SessionLock, Boolean> stood) {
        for (int i = 0; i < some.size(); i++) {
            stood.put(some.get(i), answer.result().charAt(i) == '1');
        }
    }

    private static void requireWritable(Answer answer) throws SQLException {
        if (!answer.writable()) {
            throw new SQLException("The server has become read-only, as in a switchover, so its locks exclude nobody on"
                    + " the new primary.");
        }
    }

    private static List<LockSql.Statements> statementsOf(List<SessionLock> locks) {
        return locks.stream().map(lock -> lock.statements).toList();
    }

    private static Collection<List<SessionLock>> byConnection(List<SessionLock> locks) {
        IdentityHashMap<Connection, List<SessionLock>> groups = new IdentityHashMap<>(2);
        locks.forEach(lock -> groups.computeIfAbsent(lock.pin.connection(), connection -> new ArrayList<>())
                .add(lock));
        return groups.values();
    }

    private static List<List<SessionLock>> inStatements(List<SessionLock> locks) {
        List<List<SessionLock>> parts = new ArrayList<>(1);
        for (int from = 0; from < locks.size(); from += IN_A_STATEMENT) {
            parts.add(locks.subList(from, Math.min(locks.size(), from + IN_A_STATEMENT)));
        }
        return parts;
    }
}
