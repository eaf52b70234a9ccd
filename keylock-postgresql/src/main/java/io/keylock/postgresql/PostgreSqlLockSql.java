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
    public void requireCalls() {
        if (forOneTransaction) {
            throw new KeyLockSetupException(
                    "With keylock.postgresql.pooler=transaction a key lasts for one transaction of its thread, and an"
                            + " asynchronous call has none.",
                    "Give the backend a pool that reaches the server directly or through a session pooler, or lock a"
                            + " blocking method.");
        }
    }

    @Override
    public boolean sharesKeys() {
        return true;
    }

    /** Any number, since only a permit that is out takes room in the server. */
    @Override
    public int mostPermits() {
        return Integer.MAX_VALUE - 1;
    }

    @Override
    public Statements statementsFor(String namespace, String key, String guard, LockMode mode) {
        return new Key(AdvisoryLock.of(namespace, key, guard), mode);
    }

    @Override
    public Answer takeFree(Exchange exchange, List<Statements> keys) throws SQLException {
        ServerSession session = session(exchange);
        int taken = 0;
        while (taken < keys.size()) {
            List<Statements> some = keys.subList(taken, Math.min(keys.size(), taken + session.room()));
            int count = some.isEmpty() ? 0 : session.ask(() -> takeAndKeepFree(session, some));
            taken += count;
            if (count == 0 || count < some.size()) {
                break;
            }
        }
        return Answer.of(Integer.toString(taken));
    }

    private static int takeAndKeepFree(ServerSession session, List<Statements> some) throws SQLException {
        List<Key> keys = some.stream().map(Key.class::cast).toList();
        List<Key> taken = keys.subList(
                0, Taking.takeFree(session, keys.stream().map(key -> key.lock).toList()));
        taken.forEach(key -> key.held = List.of(key.lock.in(key.mode)));
        keep(session, locksOf(taken));
        return taken.size();
    }

    @Override
    public Answer areHeld(Exchange exchange, List<Statements> keys, @Nullable Long other) throws SQLException {
        ServerSession session = session(exchange);
        if (exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            return all(keys, transaction.isOpen() && !session.isAborted() && session.isAlive());
        }
        return session.isAborted()
                ? all(keys, session.isAlive())
                : byKey(keys, session.ask(() -> ServerLock.areHeld(session, locksOf(keys))));
    }

    @Override
    public Answer release(Exchange exchange, List<Statements> keys) throws SQLException {
        ServerSession session = session(exchange);
        List<ServerLock> locks = locksOf(keys);
        if (exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            locks.forEach(lock -> session.held().leaveToTransaction(lock.number()));
            boolean stood = transaction.release(session, locks.size());
            session.forgetEndedLocks();
            return all(keys, stood);
        }
        locks.forEach(lock -> session.held().remove(lock.number()));
        session.settleKeepAlives();
        return byKey(keys, session.ask(() -> ServerLock.release(session, locks)));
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

    /** Notes locks that the session has just taken. */
    private static void keep(ServerSession session, List<ServerLock> locks) throws SQLException {
        if (!locks.isEmpty() && session.exchange.pin().supervisor() instanceof SoleTransaction transaction) {
            transaction.adopt(session, locks);
        }
        locks.forEach(lock -> session.held().add(lock.number()));
    }

    private static Answer all(List<Statements> keys, boolean stood) {
        return Answer.of((stood ? "1" : "0").repeat(keys.size()));
    }

    /** From a digit for each lock to one for each key, which stands only with all its locks. */
    private static Answer byKey(List<Statements> keys, String digits) {
        if (digits.length() == keys.size()) {
            return Answer.of(digits);
        }
        StringBuilder stood = new StringBuilder();
        int from = 0;
        for (Statements key : keys) {
            int to = from + ((Key) key).held.size();
            stood.append(digits.substring(from, to).contains("0") ? '0' : '1');
            from = to;
        }
        return Answer.of(stood.toString());
    }

    private static List<ServerLock> locksOf(List<? extends Statements> keys) {
        return keys.size() == 1
                ? ((Key) keys.get(0)).held
                : keys.stream().flatMap(key -> ((Key) key).held.stream()).toList();
    }

    private final class Key implements Statements {
        private final AdvisoryLock lock;
        private final LockMode mode;

        /** Once it is taken: its lock, after the slot if it is a permit. */
        private List<ServerLock> held = List.of();

        Key(AdvisoryLock lock, LockMode mode) {
            this.lock = lock;
            this.mode = mode;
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
            Taking.Taken taken = new Taking(lock).take(session, mode, waitMillis);
            held = taken.locks();
            keep(session, held);
            return taken.answer();
        }

        /** A try that fails leaves no lock. */
        @Override
        public Answer look(Exchange exchange) throws SQLException {
            ServerSession session = new ServerSession(exchange);
            return session.ask(() -> Holders.of(session, lock, false));
        }

        @Override
        public String describe(Answer answer) {
            return Holders.describe(lock, answer);
        }
    }
}
