package io.keylock.jdbc.pinning;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.util.ReflectionUtils;

/** Makes objects of a JDBC interface that pass each call to a target, but for those of their {@link Hooks}. */
final class Forwarders {
    /** A {@code ClassValue} on the JDK's interfaces would keep this class loader alive. */
    private static final Map<Class<?>, MethodHandle> CONSTRUCTORS = new ConcurrentHashMap<>();

    private Forwarders() {}

    static <T> T of(Class<T> type, Object target, Hooks hooks) {
        return type.cast(
                NativeDetector.inNativeImage() ? reflective(type, target, hooks) : direct(type, target, hooks));
    }

    /** Calls the method, and throws what it throws. */
    static @Nullable Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            throw failure.getTargetException();
        }
    }

    static Object direct(Class<?> type, Object target, Hooks hooks) {
        MethodHandle constructor = CONSTRUCTORS.get(type);
        if (constructor == null) {
            constructor = CONSTRUCTORS.computeIfAbsent(type, ForwarderClass::define);
        }
        try {
            return (Object) constructor.invokeExact(target, hooks);
        } catch (Throwable unchecked) {
            ReflectionUtils.rethrowRuntimeException(unchecked);
            throw new AssertionError(unchecked);
        }
    }

    /** For a native image, which cannot define a class. */
    static Object reflective(Class<?> type, Object target, Hooks hooks) {
        return Proxy.newProxyInstance(
                Hooks.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (Hooks.executes(method)) {
                        hooks.beforeExecute();
                    }
                    return switch (method.getName()) {
                        case "equals" -> proxy == arguments[0];
                        case "getConnection" -> hooks.getConnection(proxy);
                        case "getStatement" -> hooks.getStatement(proxy);
                        case "next" -> hooks.next(proxy);
                        case "unwrap" -> hooks.unwrap(proxy, (Class<?>) arguments[0]);
                        case "close" -> {
                            hooks.close(proxy);
                            yield null;
                        }
                        default -> {
                            Object result = call(target, method, arguments);
                            yield method.getReturnType() == ResultSet.class
                                    ? hooks.adopt(proxy, (ResultSet) result)
                                    : result;
                        }
                    };
                });
    }
}
