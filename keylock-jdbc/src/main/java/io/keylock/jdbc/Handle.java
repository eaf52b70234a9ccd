package io.keylock.jdbc;

import io.keylock.jdbc.PoolDefaults.Setting;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's view of a {@link Lease}. If the connection stays pinned when the handle is closed, the handle does what
 * the pool would have done, so that the next borrower finds no open transaction, old snapshot or changed setting.
 */
final class Handle implements InvocationHandler {
    private final Lease lease;
    private final Map<Setting, @Nullable Object> changed = new EnumMap<>(Setting.class);
    private final AtomicBoolean closed = new AtomicBoolean();

    private Handle(Lease lease) {
        this.lease = lease;
    }

    static Connection on(Lease lease) {
        lease.lend();
        return (Connection) Proxy.newProxyInstance(
                Handle.class.getClassLoader(), new Class<?>[] {Connection.class}, new Handle(lease));
    }

    /** The lease behind an open handle, however that is wrapped. */
    static @Nullable Lease leaseOf(@Nullable Connection connection) {
        try {
            return connection != null && connection.isWrapperFor(Lease.class) ? connection.unwrap(Lease.class) : null;
        } catch (SQLException closedOrForeign) {
            return null;
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "equals" -> isSame(proxy, arguments[0]);
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "Handle on " + lease.connection;
            case "isClosed" -> closed.get() || lease.connection.isClosed();
            case "isValid" -> !closed.get() && lease.connection.isValid((Integer) arguments[0]);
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
            if (type == Lease.class || type.isInstance(proxy)) {
                Object inside = type == Lease.class ? lease : proxy;
                return unwraps ? inside : true;
            }
        }
        Setting setting = Setting.BY_SETTER.get(name);
        if (setting != null) {
            lease.defaults.learn(setting, lease.connection);
            // Unknown until the call has succeeded.
            changed.put(setting, null);
        }
        try {
            Object result = method.invoke(lease.connection, arguments);
            if (setting != null) {
                changed.put(setting, arguments[arguments.length - 1]);
            }
            return result;
        } catch (InvocationTargetException failure) {
            throw failure.getTargetException();
        }
    }

    private void close(boolean abort) throws SQLException {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        try {
            if (abort) {
                lease.discard();
            } else if (lease.isPinned()) {
                reset();
            }
        } finally {
            lease.giveBack();
        }
    }

    private void reset() {
        Connection connection = lease.connection;
        try {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            for (Map.Entry<Setting, @Nullable Object> each : changed.entrySet()) {
                lease.defaults.restore(each.getKey(), each.getValue(), connection);
            }
        } catch (SQLException | RuntimeException broken) {
            // The locks on it will be reported lost.
            lease.discard();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object proxy, @Nullable Object other) {
        return proxy == other;
    }
}
