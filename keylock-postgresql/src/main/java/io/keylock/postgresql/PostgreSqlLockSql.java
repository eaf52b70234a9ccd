package io.keylock.postgresql;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.jdbc.session.Answer;
import io.keylock.jdbc.session.Exchange;
import io.keylock.jdbc.session.IntervalSql;
import io.keylock.jdbc.session.LockSql;
import io.keylock.spi.LockMode;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Advisory locks. Each is taken for the session. Behind a transaction pooler, it is at once handed to the transaction. */
final class PostgreSqlLockSql implements LockSql {
    static final String NAME = "postgresql";

    private final boolean poolerIsNamed;
    private final boolean forOneTransaction;

    PostgreSqlLockSql(boolean poolerIsNamed, boolean forOneTransaction) {
        this.poolerIsNamed = poolerIsNamed;
        this.forOneTransaction = forOneTransaction;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void requireProduct(String product) {
        if (!product.equalsIgnoreCase("PostgreSQL")) {
            throw new KeyLockSetupException(
                    "The postgresql backend needs PostgreSQL, but the pool leads to " + product + ".",
                    "Give it another pool, or choose another backend (keylock.backend).");
        }
    }

    @Override
    public boolean locksAreServerWide() {
        return false;
    }

    @Override
    public void admit(Exchange exchange, Duration lease) throws SQLException {
        if (exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            transaction.requireOpen();
        }
        // Behind a transaction pooler, keep-alives would be set for other clients.
        session(exchange).admit(poolerIsNamed, forOneTransaction ? Duration.ZERO : lease);
    }

    /** The driver never reconnects. */
    @Override
    public BooleanSupplier watchSession(PinnedConnection pin) {
        return () -> !(pin.supervisor() instanceof SoleTransaction transaction) || transaction.isOpen();
    }

    @Override
    public Statements statementsFor(String namespace, String key, String guard, LockMode mode) {
        return new Key(AdvisoryLock.of(namespace, key, guard));
    }

    @Override
    public Answer takeFree(Exchange exchange, List<Statements> keys) throws SQLException {
        ServerSession session = session(exchange);
        List<AdvisoryLock> locks = locksOf(keys);
        int taken = 0;
        while (taken < locks.size()) {
            int room = session.room();
            List<AdvisoryLock> some = locks.subList(taken, Math.min(locks.size(), taken + room));
            int count = room == 0
                    ? 0
                    : session.ask(() -> keep(session, some.subList(0, AdvisoryLock.takeFree(session, some))));
            taken += count;
            if (count == 0 || count < some.size()) {
                break;
            }
        }
        return Answer.of(Integer.toString(taken));
    }

    @Override
    public Answer areHeld(Exchange exchange, List<Statements> keys, @Nullable Long other) throws SQLException {
        ServerSession session = session(exchange);
        if (exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            return all(keys, transaction.isOpen() && !session.isAborted() && session.isAlive());
        }
        return session.isAborted()
                ? all(keys, session.isAlive())
                : Answer.of(session.ask(() -> AdvisoryLock.areHeld(session, locksOf(keys))));
    }

    @Override
    public Answer release(Exchange exchange, List<Statements> keys) throws SQLException {
        ServerSession session = session(exchange);
        List<AdvisoryLock> locks = locksOf(keys);
        if (exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            locks.forEach(lock -> session.held().leaveToTransaction(lock.number()));
            boolean stood = transaction.release(session, locks.size());
            session.forgetEndedLocks();
            return all(keys, stood);
        }
        locks.forEach(lock -> session.held().remove(lock.number()));
        session.settleKeepAlives();
        return Answer.of(session.ask(() -> AdvisoryLock.release(session, locks)));
    }

    @Override
    public IntervalSql intervals() {
        return new PostgreSqlIntervalSql();
    }

    @Override
    public boolean isDeadlock(SQLException failure) {
        return "40P01".equals(failure.getSQLState());
    }

    @Override
    public boolean isOutOfTime(SQLException failure) {
        return "55P03".equals(failure.getSQLState()) || "57014".equals(failure.getSQLState());
    }

    private ServerSession session(Exchange exchange) throws SQLException {
        if (!ServerSession.hasDriver(exchange.pin().connection())) {
            requireProduct(exchange.pin().connection().getMetaData().getDatabaseProductName());
            throw new KeyLockSetupException(
                    "The postgresql backend cannot reach PostgreSQL's own JDBC driver behind the pool's connections.",
                    "Use org.postgresql:postgresql, with a pool and wrappers that support unwrap.");
        }
        return new ServerSession(exchange);
    }

    /** Notes locks that the session has just taken, and returns their number. */
    private static int keep(ServerSession session, List<AdvisoryLock> locks) throws SQLException {
        if (!locks.isEmpty() && session.exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            transaction.adopt(session, locks);
        }
        locks.forEach(lock -> session.held().add(lock.number()));
        return locks.size();
    }

    private static Answer all(List<Statements> keys, boolean stood) {
        return Answer.of((stood ? "1" : "0").repeat(keys.size()));
    }

    private static List<AdvisoryLock> locksOf(List<Statements> keys) {
        return keys.size() == 1
                ? List.of(((Key) keys.get(0)).lock)
                : keys.stream().map(key -> ((Key) key).lock).toList();
    }

    private final class Key implements Statements {
        private final AdvisoryLock lock;

        Key(AdvisoryLock lock) {
            this.lock = lock;
        }

        @Override
        public Answer take(Exchange exchange, long waitMillis) throws SQLException {
            ServerSession session = new ServerSession(exchange);
            if (!forOneTransaction) {
                return session.ask(() -> takeAndKeep(session, waitMillis));
            }
            return session.bounded(() -> {
                SoleTransaction transaction = SoleTransaction.on(session);
                try {
                    return takeAndKeep(session, waitMillis);
                } finally {
                    transaction.endUnlessNeeded();
                }
            });
        }

        private Answer takeAndKeep(ServerSession session, long waitMillis) throws SQLException {
            Answer answer = lock.take(session, waitMillis);
            if (answer.yes()) {
                keep(session, List.of(lock));
            }
            return answer;
        }

        /** A try that fails leaves no lock. */
        @Override
        public Answer look(Exchange exchange) throws SQLException {
            ServerSession session = new ServerSession(exchange);
            return session.ask(() -> lock.holder(session, false));
        }

        @Override
        public String describe(Answer answer) {
            return lock.describe(answer);
        }
    }
}
