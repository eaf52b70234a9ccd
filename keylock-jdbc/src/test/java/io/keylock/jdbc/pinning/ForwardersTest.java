package io.keylock.jdbc.pinning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** Every method of every interface, in the JVM's forwarders and in those of a native image. */
class ForwardersTest {
    private static final Set<String> ANSWERED = Set.of("getConnection", "getStatement", "next", "unwrap", "close");

    private final List<List<Object>> calls = new ArrayList<>();

    static Stream<Class<?>> types() {
        return Stream.of(
                Statement.class,
                PreparedStatement.class,
                CallableStatement.class,
                ResultSet.class,
                DatabaseMetaData.class);
    }

    static Stream<Arguments> forwarders() {
        return types().flatMap(type -> Stream.of(Arguments.of(type, true), Arguments.of(type, false)));
    }

    @ParameterizedTest
    @MethodSource("forwarders")
    void eachCallReachesTheTargetOrItsHook(Class<?> type, boolean direct) throws Exception {
        Object forwarder = forwarder(type, direct, (proxy, method, arguments) -> {
            calls.add(List.of(method, arguments == null ? List.of() : Arrays.asList(arguments)));
            return sample(method.getReturnType(), 7);
        });

        for (Method method : type.getMethods()) {
            Class<?>[] parameters = method.getParameterTypes();
            Object[] arguments = IntStream.range(0, parameters.length)
                    .mapToObj(i -> sample(parameters[i], i + 1))
                    .toArray();
            List<List<Object>> expected = new ArrayList<>();
            if (method.getName().startsWith("execute")) {
                expected.add(List.of("beforeExecute"));
            }
            expected.add(
                    ANSWERED.contains(method.getName())
                            ? List.of(method.getName(), true)
                            : List.of(method, Arrays.asList(arguments)));
            if (method.getReturnType() == ResultSet.class) {
                expected.add(List.of("adopt", true));
            }
            calls.clear();

            Object result = method.invoke(forwarder, arguments);

            assertThat(calls).as("%s", method).isEqualTo(expected);
            assertThat(result).as("%s", method).isEqualTo(sample(method.getReturnType(), 7));
        }
    }

    @ParameterizedTest
    @MethodSource("forwarders")
    void throwsWhatTheTargetThrowsShowsItsTextAndEqualsOnlyItself(Class<?> type, boolean direct) {
        SQLException failure = new SQLException();
        InvocationHandler target = (proxy, method, arguments) -> {
            if (method.getName().equals("toString")) {
                return "select 1";
            }
            throw failure;
        };
        Object forwarder = forwarder(type, direct, target);

        // Through its own class, as libraries that look for a driver's methods do.
        assertThatThrownBy(() -> forwarder
                        .getClass()
                        .getMethod("isWrapperFor", Class.class)
                        .invoke(forwarder, String.class))
                .cause()
                .isSameAs(failure);
        assertThat(forwarder).hasToString("select 1").isNotEqualTo(forwarder(type, direct, target));
    }

    @ParameterizedTest
    @MethodSource("types")
    void aNativeImageIsToldOfTheProxy(Class<?> type) {
        RuntimeHints hints = new RuntimeHints();
        SpringFactoriesLoader.forResourceLocation("META-INF/spring/aot.factories")
                .load(RuntimeHintsRegistrar.class)
                .stream()
                .filter(ProxyHints.class::isInstance)
                .forEach(registrar -> registrar.registerHints(hints, null));

        assertThat(RuntimeHintsPredicates.proxies().forInterfaces(type)).accepts(hints);
    }

    private Object forwarder(Class<?> type, boolean direct, InvocationHandler target) {
        Object[] forwarder = new Object[1];
        Hooks hooks = proxy(Hooks.class, (proxy, method, arguments) -> {
            calls.add(
                    arguments == null
                            ? List.of(method.getName())
                            : List.of(method.getName(), arguments[0] == forwarder[0]));
            return sample(method.getReturnType(), 7);
        });
        forwarder[0] = direct
                ? Forwarders.direct(type, proxy(type, target), hooks)
                : Forwarders.reflective(type, proxy(type, target), hooks);
        return forwarder[0];
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Hooks.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** Where the type allows it, a value that differs with the number. */
    private static Object sample(Class<?> type, int number) {
        if (type == boolean.class) {
            return number % 2 == 1;
        }
        if (type.isPrimitive() && type != void.class) {
            Object widened = Array.newInstance(type, 1);
            Array.setByte(widened, 0, (byte) number);
            return Array.get(widened, 0);
        }
        return type.isAssignableFrom(String.class) ? "text " + number : null;
    }
}
