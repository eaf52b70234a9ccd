package io.keylock.spring.reactive;

import static java.util.Objects.requireNonNull;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.IsolationLevel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Flux;

/**
 * Stands in for a transaction's connection in Spring's holder, where every data layer and the commit get it. Spring offers
 * nothing else that could make a statement wait.
 */
@SuppressWarnings("ReferenceEquality")
final class R2dbcConnection implements InvocationHandler {
    private static final Method IN_TRANSACTION = holderMethod("isTransactionActive");
    private static final Method SET_CONNECTION = holderMethod("setConnection", Connection.class);

    final R2dbcGuards guards;

    private final ConnectionHolder holder;
    private final Connection target;
    private final IsolationLevel isolation;

    /** Those that were held before its first statement. The transaction's monitor guards it. */
    private final Set<String> earlyKeys = new HashSet<>();

    private R2dbcConnection(ConnectionHolder holder) {
        this.holder = holder;
        this.target = holder.getConnection();
        this.isolation = target.getTransactionIsolationLevel();
        this.guards = new R2dbcGuards(
                target,
                IsolationLevel.REPEATABLE_READ.equals(isolation) || IsolationLevel.SERIALIZABLE.equals(isolation));
    }

    /** Null if the connection has no transaction of its own. */
    static @Nullable R2dbcConnection of(ConnectionHolder holder) {
        if (!Boolean.TRUE.equals(ReflectionUtils.invokeMethod(IN_TRANSACTION, holder))) {
            return null;
        }
        Connection connection = holder.getConnection();
        if (Proxy.isProxyClass(connection.getClass())
                && Proxy.getInvocationHandler(connection) instanceof R2dbcConnection known) {
            return known;
        }
        R2dbcConnection standIn = new R2dbcConnection(holder);
        ReflectionUtils.invokeMethod(SET_CONNECTION, holder, proxyOf(connection, standIn));
        return standIn;
    }

    /** Of keys that have been taken, the first whose rows this transaction may see as they were before. */
    @Nullable
    String firstNewerThanSnapshot(List<String> keys) {
        if (!guards.readsOneSnapshot(isolation)) {
            return null;
        }
        // Spring counts each statement that asks for the connection, and DatabaseClient never counts one off.
        if (!holder.isOpen()) {
            earlyKeys.addAll(keys);
        }
        return keys.stream().filter(key -> !earlyKeys.contains(key)).findFirst().orElse(null);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        if (method.getName().equals("equals") && arguments[0] == proxy) {
            return true;
        }
        if (method.getName().equals("commitTransaction")) {
            return guards.commit();
        }
        Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        return method.getName().equals("createStatement") || method.getName().equals("createBatch")
                ? waiting(requireNonNull(result))
                : result;
    }

    private Object waiting(Object statement) {
        return proxyOf(statement, (proxy, method, arguments) -> {
            Object result = AopUtils.invokeJoinpointUsingReflection(statement, method, arguments);
            if (method.getName().equals("execute") && result instanceof Publisher<?> execution) {
                return Flux.<Object>deferContextual(context -> {
                    SnapshotRefusals.check(context, this);
                    return guards.pass().thenMany(execution).cast(Object.class);
                });
            }
            return result == statement ? proxy : result;
        });
    }

    /** With the driver's own interfaces too, to which an application may cast it. */
    private static Object proxyOf(Object target, InvocationHandler handler) {
        Class<?>[] interfaces = Arrays.stream(ClassUtils.getAllInterfaces(target))
                .filter(type -> Modifier.isPublic(type.getModifiers()) && !type.isSealed())
                .toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(target.getClass().getClassLoader(), interfaces, handler);
    }

    private static Method holderMethod(String name, Class<?>... parameters) {
        Method method = requireNonNull(ReflectionUtils.findMethod(ConnectionHolder.class, name, parameters), name);
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
