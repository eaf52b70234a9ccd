package io.keylock.mysql;

import static io.keylock.mysql.NamedLock.LAST_COLUMNS;
import static io.keylock.mysql.NamedLock.WRITABLE;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.dialect.Liveness;
import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.dialect.MySqlLiveness;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code GET_LOCK} on MySQL and MariaDB. Where they differ, MySQL's error code stands first. */
final class MySqlLockSql implements LockSql, LockSql.IdleLimit {
    static final String NAME = "mysql";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void requireProduct(String product) {
        if (!product.equalsIgnoreCase("MySQL") && !product.equalsIgnoreCase("MariaDB")) {
            throw new KeyLockSetupException(
                    "The mysql backend needs MySQL or MariaDB, but the pool leads to " + product + ".",
                    "Give it another pool, or choose another backend (keylock.backend).");
        }
    }

    @Override
    public void requireSingleSession(@Nullable String url) {
        SingleSession.require(url);
    }

    @Override
    public boolean locksAreServerWide() {
        return true;
    }

    @Override
    public BooleanSupplier watchSession(PinnedConnection pin) throws SQLException {
        return new ServerSession(pin.connection())::isUnbroken;
    }

    @Override
    public Statements statementsFor(String namespace, String key, String guard, LockMode mode) {
        return new NamedLock(new LockName(namespace, key), guard, mode);
    }

    @Override
    public boolean sharesKeys() {
        return true;
    }

    @Override
    public int mostPermits() {
        return MySqlGate.SLOTS;
    }

    @Override
    public Liveness liveness() {
        return MySqlLiveness.INSTANCE;
    }

    @Override
    public IdleLimit idleLimit() {
        return this;
    }

    @Override
    public String takeAndLimit(Statements lock, long session, Duration lease) {
        return MySqlLiveness.INSTANCE.limitIf(
                "IF(" + WRITABLE + " AND CONNECTION_ID() = " + session + ", " + ((NamedLock) lock).takeUnguarded()
                        + ", 0)",
                lease);
    }

    @Override
    public String releaseAndRestore(Statements lock) {
        return MySqlLiveness.INSTANCE.restoreIf("IF(" + WRITABLE + ", " + ((NamedLock) lock).release() + ", 0)");
    }

    @Override
    public Answer takeFree(Exchange exchange, List<Statements> locks) throws SQLException {
        StringBuilder select = new StringBuilder("SELECT CASE WHEN NOT (" + WRITABLE + ") THEN 0");
        for (int i = 0; i < locks.size(); i++) {
            select.append(" WHEN ")
                    .append(((NamedLock) locks.get(i)).takeUnguarded())
                    .append(" = 0 THEN ")
                    .append(i);
        }
        return exchange.query(select + " ELSE " + locks.size() + " END, NULL" + LAST_COLUMNS);
    }

    @Override
    public Answer areHeld(Exchange exchange, List<Statements> locks, @Nullable Long session) throws SQLException {
        String holder = session == null ? "CONNECTION_ID()" : session.toString();
        return exchange.query(forEach(locks, lock -> lock.isHeldBy(holder)));
    }

    @Override
    public Answer release(Exchange exchange, List<Statements> locks) throws SQLException {
        return exchange.query(forEach(locks, NamedLock::release));
    }

    private static String forEach(List<Statements> locks, Function<NamedLock, String> test) {
        return locks.stream()
                .map(lock -> test.apply((NamedLock) lock))
                .collect(Collectors.joining(", ", "SELECT CONCAT(", ") AS stood, NULL" + LAST_COLUMNS));
    }

    @Override
    public IntervalSql intervals() {
        return new MySqlIntervalSql();
    }

    @Override
    public boolean isDeadlock(SQLException failure) {
        return NamedLock.isCycle(failure);
    }

    @Override
    public boolean isOutOfTime(SQLException failure) {
        return failure.getErrorCode() == 3024 || failure.getErrorCode() == 1969;
    }
}
