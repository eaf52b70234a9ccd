package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.Dialect;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.TransactionLocks;
import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope.Guard;
import io.keylock.spi.TransactionScope.Participant;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Closes the gap between checking a lock and committing. A transaction whose connection does not carry the lock takes the
 * database's own lock for the key before its first read, and keeps it until it has ended. One that cannot write only
 * waits until that lock is free.
 *
 * <p>A JTA transaction has no guard. Its connections are not known before their first read, and are closed before it
 * commits, so a guard would come too late and could not be given back.
 */
public final class CommitGuards {
    private static final ThreadGuards OF_THREAD = new ThreadGuards() {
        @Override
        public boolean holds(String name) {
            return holderOf(name) != null;
        }

        @Override
        public int slotOf(String name) {
            TransactionConnection holder = holderOf(name);
            return holder == null ? TransactionLocks.NO_SLOT : holder.slotOfGuard(name);
        }
    };

    private CommitGuards() {}

    /** For keys that the thread has taken inside its transactions, or with entities loaded. */
    public static void take(Collection<? extends Participant> participants) {
        FollowedTransaction open = ThreadTransactions.open();
        if (open == null) {
            // Its entities are about to be read again.
            PersistenceContexts.withConnectionsOfLoaded(BoundResources.all().values(), connection -> {
                List<Guard> guards = guardsOf(participants, null);
                new TransactionConnection(connection, List.of()).guard(guards, true, OF_THREAD);
            });
            return;
        }
        boolean readOnly = open.enclosing() == null && TransactionSynchronizationManager.isCurrentTransactionReadOnly();
        for (FollowedTransaction each = open; each != null; each = each.enclosing()) {
            take(each, participants, readOnly);
        }
    }

    /** Whether the manager's transactions can be guarded, on a database that allows it. */
    public static boolean arePossibleUnder(TransactionManager manager) {
        return !Jta.isManager(manager);
    }

    /** Whether transactions on the connection's pool and database can be guarded. */
    public static boolean arePossibleOn(Connection connection) throws SQLException {
        if (Jta.isFromItsPool(connection)) {
            return false;
        }
        Dialect dialect = Dialects.of(connection);
        Dialect.NamedLocks locks = dialect.namedLocks();
        if (locks == null) {
            return dialect.transactionLocks() != null;
        }
        List<Dialect.NamedLocks.Name> probe = List.of(
                new Dialect.NamedLocks.Name(GuardName.of(null, "", "probe:" + UUID.randomUUID()), LockMode.EXCLUSIVE));
        try {
            locks.take(connection, probe);
        } catch (SQLFeatureNotSupportedException turnedOff) {
            return false;
        }
        locks.release(connection, probe);
        return true;
    }

    static void take(
            FollowedTransaction transaction, Collection<? extends Participant> participants, boolean readOnly) {
        List<Guard> guards = guardsOf(participants, transaction);
        if (guards.isEmpty() || transaction.jta) {
            return;
        }
        for (TransactionConnection connection : transaction.connections()) {
            if (transaction.origin == null && Jta.isFromItsPool(connection.connection)) {
                continue;
            }
            if (connection.isUnready()) {
                connection.guardAtFirstUse(guards, readOnly, OF_THREAD);
            } else {
                connection.guard(guards, readOnly, OF_THREAD);
            }
        }
    }

    private static List<Guard> guardsOf(
            Collection<? extends Participant> participants, @Nullable FollowedTransaction transaction) {
        List<Guard> guards = new ArrayList<>(0);
        for (Participant participant : participants) {
            Guard guard = participant.guardFor(transaction);
            if (guard != null) {
                guards.add(guard);
            }
        }
        return guards;
    }

    private static @Nullable TransactionConnection holderOf(String name) {
        for (FollowedTransaction each = ThreadTransactions.top(); each != null; each = each.below()) {
            for (TransactionConnection connection : each.knownConnections()) {
                if (connection.holdsGuard(name)) {
                    return connection;
                }
            }
        }
        return null;
    }
}
