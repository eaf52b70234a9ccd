package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.CommittingSession;
import io.keylock.jdbc.dialect.Dialect;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.dialect.TransactionLocks;
import io.keylock.spi.TransactionScope.Guard;
import io.keylock.spi.TransactionScope.Undo;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/** The connection of one open transaction, and what KeyLock has learnt of it or taken on it. */
final class TransactionConnection {
    final Connection connection;

    /** The keys that Spring has bound it under: its DataSource, and the factory of a persistence context on it. */
    final List<Object> resources;

    private final ConnectionGuards guards;
    private @Nullable TransactionGuards transactionGuards;
    private final List<Guard> pendingGuards = new ArrayList<>(0);
    private final List<Uses> uses = new ArrayList<>(0);
    private final List<Supplier<RuntimeException>> refusals = new ArrayList<>(0);

    /** Known without asking, if the transaction declares it. */
    private @Nullable Integer isolation;

    /** All its statements so far are KeyLock's own, which on most databases start no snapshot. */
    boolean usedByKeyLockAlone;

    private @Nullable CommittingSession committing;

    /** Under JTA, lends a handle that is open, as {@link #connection} may no longer be. */
    private final @Nullable Consumer<Consumer<Connection>> lender;

    TransactionConnection(Connection connection, List<Object> resources) {
        this(connection, resources, null);
    }

    TransactionConnection(
            Connection connection, List<Object> resources, @Nullable Consumer<Consumer<Connection>> lender) {
        this.lender = lender;
        this.connection = connection;
        this.resources = resources;
        this.guards = new ConnectionGuards(connection, resources);
    }

    void declareIsolation(@Nullable Integer declared) {
        isolation = declared;
    }

    /** Takes the guards, as the kind of lock that its database has. */
    void guard(List<Guard> wanted, boolean onlyPass, ThreadGuards ofThread) {
        if (wanted.isEmpty()) {
            return;
        }
        if (transactionGuards == null) {
            TransactionLocks locks;
            try {
                locks = Dialects.of(connection).transactionLocks();
            } catch (SQLException broken) {
                throw wanted.get(0).refusal(broken);
            }
            if (locks == null) {
                guards.take(wanted, onlyPass, ofThread);
                return;
            }
            transactionGuards =
                    new TransactionGuards(connection, locks, ofThread, action -> onUse(Uses.Kind.STATEMENTS, action));
        }
        transactionGuards.take(wanted, onlyPass);
    }

    boolean holdsGuard(String name) {
        return guards.holds(name) || (transactionGuards != null && transactionGuards.mayHold(name));
    }

    int slotOfGuard(String name) {
        return transactionGuards == null ? TransactionLocks.NO_SLOT : transactionGuards.slotOf(name);
    }

    /** Sees that it has all its guards. The check is run while one is busy. */
    void beforeLastCheck(Runnable check) {
        if (transactionGuards != null) {
            transactionGuards.beforeLastCheck(check);
        }
    }

    /** Whether its server would answer a COMMIT by rolling back, and report no error. */
    boolean isAborted() {
        try {
            return !isUnresolved() && Dialects.isAborted(connection);
        } catch (SQLException closed) {
            // The commit then reports that.
            return false;
        }
    }

    /** Takes the guards once a lazy, streaming or aborted connection is next used. */
    void guardAtFirstUse(List<Guard> wanted, boolean onlyPass, ThreadGuards ofThread) {
        if (pendingGuards.isEmpty()) {
            onUse(Uses.Kind.STATEMENTS, () -> {
                // A holder is also asked for while a stream is still open.
                if (!pendingGuards.isEmpty() && (isUnresolved() || !isUnready())) {
                    guard(pendingGuards, onlyPass, ofThread);
                    pendingGuards.clear();
                }
            });
        }
        pendingGuards.addAll(wanted);
    }

    /** A lazy proxy that has not chosen its connection. Making it choose now could pick the wrong tenant or replica. */
    boolean isUnresolved() {
        return connection.toString().startsWith("Lazy Connection proxy");
    }

    /** Whether a statement of KeyLock's must wait until the application next uses it. */
    boolean isUnready() {
        try {
            return isUnresolved() || isAborted() || Dialects.of(connection).isStreaming(connection);
        } catch (SQLException broken) {
            // The statement then reports that.
            return false;
        }
    }

    /** Whether its next read would see rows as they were at an earlier statement. */
    boolean hasSnapshot() throws SQLException {
        if (lender != null) {
            return lentHasSnapshot(lender);
        }
        if (isUnresolved()) {
            return false;
        }
        Dialect dialect = Dialects.of(connection);
        if (usedByKeyLockAlone && !dialect.anyStatementFixesSnapshot()) {
            return false;
        }
        if (dialect.isStreaming(connection) || dialect.isAborted(connection)) {
            // It can be neither asked nor refreshed, and a body cannot use it.
            return true;
        }
        if (isolation != null && !dialect.keepsOneSnapshot(isolation)) {
            return false;
        }
        return bound(() -> {
            dialect.renewState(connection);
            if (!dialect.hasUsedATable(connection)) {
                return false;
            }
            if (isolation == null) {
                isolation = dialect.isolation(connection);
            }
            return dialect.keepsOneSnapshot(isolation);
        });
    }

    private boolean bound(Silence.Work<Boolean> question) throws SQLException {
        return Silence.bound(connection, Silence.LONGEST_MILLIS, () -> PoolHooks.abort(connection), question);
    }

    /** Whether nothing but KeyLock's own statements has used a table on it. */
    boolean isUntouched(boolean mayHaveFailed) {
        if (lender != null) {
            return usedByKeyLockAlone;
        }
        try {
            if (mayHaveFailed && !usedByKeyLockAlone && !isUnready()) {
                Dialects.of(connection).renewState(connection);
            }
            return usedByKeyLockAlone
                    || isUnresolved()
                    || !Dialects.of(connection).hasUsedATable(connection);
        } catch (SQLException broken) {
            return false;
        }
    }

    /** Makes each use throw the refusal. */
    Undo forbid(Supplier<RuntimeException> refusal) {
        refusals.add(refusal);
        Uses forbidden = onUse(Uses.Kind.STATEMENTS_AND_ENTITIES, this::refuseIfForbidden);
        return () -> {
            refusals.remove(refusal);
            forbidden.close();
        };
    }

    void refuseIfForbidden() {
        if (!refusals.isEmpty()) {
            throw refusals.get(refusals.size() - 1).get();
        }
    }

    /** Runs the action before each use, until the result is closed or the transaction ends. */
    Uses onUse(Uses.Kind kind, Runnable action) {
        uses.removeIf(Uses::isClosed);
        Uses watched = new Uses(resources, kind, action);
        uses.add(watched);
        return watched;
    }

    /** After a JTA transaction has been resumed. */
    void watchAgain() {
        uses.removeIf(Uses::isClosed);
        if (lender != null && !uses.isEmpty()) {
            // A holder needs a connection to be watched.
            lender.accept(unused -> {});
            uses.forEach(Uses::watch);
        }
    }

    /** Notes the session, which a closed connection no longer tells. */
    void beforeCommit() {
        try {
            committing = isUnresolved() ? null : Dialects.committing(connection);
        } catch (SQLException closed) {
            // Then no COMMIT will be sent either.
        }
    }

    /** Whether a conflict that its commit has failed with has rolled it back. Ask before {@link #end}. */
    boolean rollsBackOnConflict() {
        return committing != null && committing.rollsBackOnConflict();
    }

    /** The transaction has ended. This may be called twice. */
    void end(boolean surelyCommitted) {
        CommittingSession sent = committing;
        committing = null;
        if (sent != null && !surelyCommitted && sent.isCutOff()) {
            resources.stream()
                    .filter(DataSource.class::isInstance)
                    .findFirst()
                    .ifPresent(dataSource -> CommitsInDoubt.add(sent, (DataSource) dataSource));
        }
        guards.release();
        transactionGuards = null;
        while (!uses.isEmpty()) {
            uses.remove(uses.size() - 1).close();
        }
    }

    private boolean lentHasSnapshot(Consumer<Consumer<Connection>> lending) {
        AtomicBoolean has = new AtomicBoolean();
        boolean alone = usedByKeyLockAlone;
        lending.accept(lent -> {
            try {
                Dialect dialect = Dialects.of(lent);
                // The server shows every enlisted connection as used. But Spring binds a resource only for a use.
                has.set((!alone || dialect.anyStatementFixesSnapshot())
                        && (dialect.isStreaming(lent)
                                || dialect.isAborted(lent)
                                || dialect.keepsOneSnapshot(dialect.isolation(lent))));
            } catch (SQLException broken) {
                throw unknown(broken);
            }
        });
        // Lending counts as a use.
        usedByKeyLockAlone = alone;
        return has.get();
    }

    static RuntimeException unknown(SQLException broken) {
        return new DataAccessResourceFailureException(
                "Could not tell whether the open transaction has a snapshot", broken);
    }
}
