package io.keylock.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * A statement or the metadata of a {@link Handle}, which names the handle as its connection. Spring closes a streamed
 * query's {@code getConnection()}, and the pool's own would go back to the pool with its locks.
 */
final class HandleChild implements InvocationHandler {
    private final Object target;
    private final Connection handle;
    private final Runnable onClose;

    private HandleChild(Object target, Connection handle, Runnable onClose) {
        this.target = target;
        this.handle = handle;
        this.onClose = onClose;
    }

    static Object of(Class<?> type, Object target, Connection handle, Runnable onClose) {
        return Proxy.newProxyInstance(
                HandleChild.class.getClassLoader(), new Class<?>[] {type}, new HandleChild(target, handle, onClose));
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
        return switch (method.getName()) {
            case "getConnection" -> handle;
            case "equals" -> proxy == arguments[0];
            case "close" -> {
                onClose.run();
                yield forward(target, method, arguments);
            }
            default -> forward(target, method, arguments);
        };
    }
}
