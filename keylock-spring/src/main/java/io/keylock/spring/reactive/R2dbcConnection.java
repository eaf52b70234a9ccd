package io.keylock.spring.reactive;

import static java.util.Objects.requireNonNull;

import io.r2dbc.spi.Batch;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Statement;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.NativeDetector;
import org.springframework.r2dbc.connection.ConnectionHolder;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Stands in for a transaction's connection in Spring's holder, where every data layer and the commit get it. Spring offers
 * nothing else that could make a statement wait.
 */
@SuppressWarnings("ReferenceEquality")
final class R2dbcConnection implements InvocationHandler {
    private static final Method IN_TRANSACTION = holderMethod("isTransactionActive");
    private static final Method SET_CONNECTION = holderMethod("setConnection", Connection.class);

    final R2dbcGuards guards;

    /** Completes before Spring hears that the transaction has ended. */
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private final ConnectionHolder holder;
    private final Connection target;
    private final R2dbcIsolation isolation;
    private final StatementOrder order = new StatementOrder();

    /** Those that were held before its first statement. The transaction's monitor guards it. */
    private final Set<String> earlyKeys = new HashSet<>();

    private R2dbcConnection(ConnectionHolder holder) {
        this.holder = holder;
        this.target = holder.getConnection();
        R2dbcSession session = R2dbcSession.of(target);
        this.isolation = new R2dbcIsolation(target, session);
        this.guards = new R2dbcGuards(target, session, isolation);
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
        ReflectionUtils.invokeMethod(SET_CONNECTION, holder, proxyOf(connection, Connection.class, standIn));
        return standIn;
    }

    /** Of keys that have been taken, the first whose rows this transaction may see as they were before. */
    @Nullable
    String firstNewerThanSnapshot(List<String> keys) {
        if (!isolation.mayKeepOneSnapshot()) {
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
        return switch (method.getName()) {
            case "commitTransaction" -> order.inTurn(guards.commit()).doOnSuccess(none -> ended.complete(true));
            case "rollbackTransaction" ->
                order.inTurn(target.rollbackTransaction()).doOnTerminate(() -> ended.complete(true));
            case "createSavepoint", "releaseSavepoint", "rollbackTransactionToSavepoint" ->
                order.inTurn((Publisher<?>)
                        requireNonNull(AopUtils.invokeJoinpointUsingReflection(target, method, arguments)));
            case "close" -> Mono.from(target.close()).doOnSubscribe(any -> ended.complete(true));
            case "createStatement" ->
                waiting(target.createStatement((String) requireNonNull(arguments[0])), Statement.class);
            case "createBatch" -> waiting(target.createBatch(), Batch.class);
            default -> AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        };
    }

    private Object waiting(Object statement, Class<?> type) {
        return proxyOf(statement, type, (proxy, method, arguments) -> {
            Object result = AopUtils.invokeJoinpointUsingReflection(statement, method, arguments);
            if (method.getName().equals("execute") && result instanceof Publisher<?> execution) {
                return whenAllowed(execution);
            }
            return result == statement ? proxy : result;
        });
    }

    private <T> Flux<T> whenAllowed(Publisher<T> execution) {
        return Flux.deferContextual(context -> {
            Optional<Supplier<RuntimeException>> refusal =
                    CallConnections.refusalOf(this, context).filter(any -> isolation.mayKeepOneSnapshot());
            if (refusal.isEmpty() && guards.arePassed() && order.isClear()) {
                return execution;
            }
            Mono<Void> check = Mono.justOrEmpty(refusal)
                    .filterWhen(any -> isolation.keepsOneSnapshot())
                    .flatMap(failure -> Mono.error(failure.get()));
            return order.after(check.then(guards.pass()), execution);
        });
    }

    /** With the driver's own interfaces too, to which an application may cast it. A native image has no such proxy. */
    private static Object proxyOf(Object target, Class<?> type, InvocationHandler handler) {
        Class<?>[] interfaces = Arrays.stream(ClassUtils.getAllInterfaces(target))
                .filter(each -> Modifier.isPublic(each.getModifiers()) && !each.isSealed())
                .toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(
                target.getClass().getClassLoader(),
                NativeDetector.inNativeImage() ? new Class<?>[] {type} : interfaces,
                handler);
    }

    private static Method holderMethod(String name, Class<?>... parameters) {
        Method method = requireNonNull(ReflectionUtils.findMethod(ConnectionHolder.class, name, parameters), name);
        ReflectionUtils.makeAccessible(method);
        return method;
    }
}
