package io.keylock.jdbc.pinning;

import io.keylock.jdbc.pinning.PoolDefaults.Setting;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's view of a {@link BorrowedConnection}. If the connection stays pinned when the handle is closed, the handle does what
 * the pool would have done, so that the next borrower finds no open statement or transaction, old snapshot or changed setting.
 *
 * <p>A connection gets a few calls for each round trip, so a proxy is fast enough. Its {@linkplain HandleChild children} get
 * several for each row.
 */
final class Handle implements InvocationHandler {
    private final BorrowedConnection borrowed;
    private final Map<Setting, @Nullable Object> changed = new EnumMap<>(Setting.class);
    private final Set<Statement> statements = ConcurrentHashMap.newKeySet(2);
    private final AtomicInteger openHandles;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Handle(BorrowedConnection borrowed, AtomicInteger openHandles) {
        this.openHandles = openHandles;
        this.borrowed = borrowed;
    }

    /** Lends the connection, and counts the handle while it is open. */
    static Connection on(BorrowedConnection borrowed, AtomicInteger openHandles) {
        openHandles.incrementAndGet();
        borrowed.lend();
        return (Connection) Proxy.newProxyInstance(
                Handle.class.getClassLoader(), new Class<?>[] {Connection.class}, new Handle(borrowed, openHandles));
    }

    /** The connection behind an open handle, however that is wrapped. */
    static @Nullable BorrowedConnection behind(@Nullable Connection connection) {
        try {
            return connection != null && connection.isWrapperFor(BorrowedConnection.class)
                    ? connection.unwrap(BorrowedConnection.class)
                    : null;
        } catch (SQLException closedOrForeign) {
            return null;
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "Handle on " + borrowed.connection;
            case "isClosed" -> closed.get() || borrowed.connection.isClosed();
            case "isValid" -> !closed.get() && borrowed.connection.isValid((Integer) arguments[0]);
            case "close", "abort" -> {
                close(method.getName().equals("abort"));
                yield null;
            }
            default -> invokeIfOpen(proxy, method, arguments);
        };
    }

    private @Nullable Object invokeIfOpen(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (closed.get()) {
            throw new SQLException("Connection is closed", "08003");
        }
        String name = method.getName();
        boolean unwraps = name.equals("unwrap");
        if ((unwraps || name.equals("isWrapperFor")) && arguments[0] instanceof Class<?> type) {
            if (type == BorrowedConnection.class || type.isInstance(proxy)) {
                Object inside = type == BorrowedConnection.class ? borrowed : proxy;
                return unwraps ? inside : true;
            }
        }
        Supervisor supervisor = borrowed.supervisor;
        if (supervisor != null) {
            Object answer = supervisor.answer(name, arguments == null ? new Object[0] : arguments);
            if (answer != Supervisor.FORWARD) {
                return answer;
            }
        }
        if (name.equals("commit")) {
            borrowed.beforeCommit();
        }
        Setting setting = Setting.BY_SETTER.get(name);
        if (setting != null) {
            borrowed.defaults.learn(setting, borrowed.connection);
            // Unknown until the call has succeeded.
            changed.put(setting, null);
        }
        Object result = Forwarders.call(borrowed.connection, method, arguments);
        if (setting != null) {
            changed.put(setting, arguments[arguments.length - 1]);
        } else if (name.equals("rollback") || name.equals("commit")) {
            borrowed.resultEnded();
        } else if (result instanceof Statement statement) {
            statements.add(statement);
            return HandleChild.of(
                    method.getReturnType(),
                    statement,
                    (Connection) proxy,
                    borrowed,
                    () -> statements.remove(statement));
        } else if (result instanceof DatabaseMetaData) {
            return HandleChild.of(DatabaseMetaData.class, result, (Connection) proxy, borrowed, () -> {});
        }
        return result;
    }

    private void close(boolean abort) throws SQLException {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        openHandles.decrementAndGet();
        try {
            if (abort) {
                borrowed.discard();
            } else if (borrowed.mayHaveLocks()) {
                reset();
            }
        } finally {
            borrowed.giveBack();
        }
    }

    private void reset() {
        Connection connection = borrowed.connection;
        try {
            for (Statement forgotten : statements) {
                forgotten.close();
            }
            Supervisor supervisor = borrowed.supervisor;
            if (!connection.getAutoCommit() && (supervisor == null || !supervisor.keepsTransaction())) {
                connection.rollback();
            }
            for (Map.Entry<Setting, @Nullable Object> each : changed.entrySet()) {
                borrowed.defaults.restore(each.getKey(), each.getValue(), connection);
            }
        } catch (SQLException | RuntimeException broken) {
            // The locks on it will be reported lost.
            borrowed.discard();
        }
    }
}
