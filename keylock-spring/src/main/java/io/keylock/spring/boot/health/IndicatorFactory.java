package io.keylock.spring.boot.health;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/** Makes a {@code HealthIndicator} by reflection: Boot 4 moved the same types to another package, and one jar serves both. */
final class IndicatorFactory implements FactoryBean<Object> {
    private final BackendCheck check;
    private final Class<?> indicator;
    private final Class<?> health;

    IndicatorFactory(BackendCheck check, Class<?> indicator) {
        this.check = check;
        this.indicator = indicator;
        this.health = ClassUtils.resolveClassName(indicator.getPackageName() + ".Health", indicator.getClassLoader());
    }

    static @Nullable Class<?> indicatorType(@Nullable ClassLoader loader) {
        return Stream.of("org.springframework.boot.health.contributor", "org.springframework.boot.actuate.health")
                .map(place -> place + ".HealthIndicator")
                .filter(name -> ClassUtils.isPresent(name, loader))
                .findFirst()
                .map(name -> ClassUtils.resolveClassName(name, loader))
                .orElse(null);
    }

    @Override
    public Class<?> getObjectType() {
        return indicator;
    }

    @Override
    public Object getObject() {
        return Proxy.newProxyInstance(indicator.getClassLoader(), new Class<?>[] {indicator}, this::invoke);
    }

    @SuppressWarnings("ReferenceEquality")
    private Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "KeyLock's health indicator";
            default -> health();
        };
    }

    private Object health() throws ReflectiveOperationException {
        BackendCheck.Result result = check.run();
        Object builder = health.getMethod(result.up() ? "up" : "down").invoke(null);
        builder.getClass().getMethod("withDetails", Map.class).invoke(builder, result.managers());
        return builder.getClass().getMethod("build").invoke(builder);
    }

    static final class Hints implements RuntimeHintsRegistrar {
        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            Class<?> indicator = indicatorType(loader);
            if (indicator != null) {
                hints.proxies().registerJdkProxy(indicator);
                for (String type : new String[] {".HealthIndicator", ".Health", ".Health$Builder"}) {
                    hints.reflection()
                            .registerTypeIfPresent(
                                    loader, indicator.getPackageName() + type, MemberCategory.INVOKE_PUBLIC_METHODS);
                }
            }
        }
    }
}
