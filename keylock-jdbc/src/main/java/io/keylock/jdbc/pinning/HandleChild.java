package io.keylock.jdbc.pinning;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A statement, result set or the metadata of a {@link Handle}, from which every way back leads to the handle. Callers
 * close the connection that they find there, and the pool's own would go back to the pool with its locks.
 */
final class HandleChild implements InvocationHandler {
    private final Object target;
    private final Connection handle;
    private final BorrowedConnection borrowed;
    private final Runnable onClose;

    /** The statement that made this result set. */
    private final @Nullable Object statement;

    private HandleChild(
            Object target,
            Connection handle,
            BorrowedConnection borrowed,
            Runnable onClose,
            @Nullable Object statement) {
        this.target = target;
        this.handle = handle;
        this.borrowed = borrowed;
        this.onClose = onClose;
        this.statement = statement;
    }

    static Object of(Class<?> type, Object target, Connection handle, BorrowedConnection borrowed, Runnable onClose) {
        return new HandleChild(target, handle, borrowed, onClose, null).as(type);
    }

    /** Calls the method, and throws what it throws. */
    static @Nullable Object forward(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            throw failure.getTargetException();
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Supervisor supervisor = borrowed.supervisor;
        if (supervisor != null && method.getName().startsWith("execute")) {
            supervisor.beforeStatement();
        }
        return switch (method.getName()) {
            case "getConnection" -> handle;
            case "equals" -> proxy == arguments[0];
            case "close" -> {
                onClose.run();
                try {
                    yield forward(target, method, arguments);
                } finally {
                    borrowed.resultEnded();
                }
            }
            case "next" -> {
                Object more = forward(target, method, arguments);
                if (Boolean.FALSE.equals(more)) {
                    borrowed.resultEnded();
                }
                yield more;
            }
            case "unwrap" -> ((Class<?>) arguments[0]).isInstance(proxy) ? proxy : forward(target, method, arguments);
            default -> adopt(proxy, method.getReturnType(), forward(target, method, arguments));
        };
    }

    private @Nullable Object adopt(Object proxy, Class<?> type, @Nullable Object result) {
        if (result != null && type == ResultSet.class) {
            return new HandleChild(result, handle, borrowed, () -> {}, proxy instanceof Statement ? proxy : null)
                    .as(type);
        }
        if (result != null && type == Statement.class) {
            return statement != null ? statement : of(type, result, handle, borrowed, () -> {});
        }
        return result;
    }

    private Object as(Class<?> type) {
        return Proxy.newProxyInstance(HandleChild.class.getClassLoader(), new Class<?>[] {type}, this);
    }
}
