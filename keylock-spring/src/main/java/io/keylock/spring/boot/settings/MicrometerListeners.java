package io.keylock.spring.boot.settings;

import io.keylock.KeyLockListener;
import io.keylock.KeyLockSettings;
import io.keylock.spi.LockMode;
import io.keylock.spring.micrometer.KeyLockMetrics;
import io.keylock.spring.micrometer.KeyLockObservations;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/**
 * Reports to the registries that the application has. They are fetched only when all beans are made, because their
 * filters and handlers may depend on the manager. Nor does the order of auto-configurations matter, whose names differ
 * between Boot's versions.
 */
public final class MicrometerListeners implements SmartInitializingSingleton {
    /** The health check's key. It is none of the application's work, so it is left out of meters and traces. */
    public static final String HEALTH_KEY = "keylock-health:probe";

    private static final String METER_REGISTRY = "io.micrometer.core.instrument.MeterRegistry";

    private final ListableBeanFactory beans;
    private final List<Late<?>> listeners = new ArrayList<>();

    public MicrometerListeners(ListableBeanFactory beans, int maxTypes) {
        this.beans = beans;
        if (hasMeters()) {
            Meters.offerTo(this, maxTypes);
        }
        // Spring's context module depends on micrometer-observation, so that is always there.
        offer(
                KeyLockObservations.class,
                ObservationRegistry.class,
                registry -> new KeyLockObservations(registry, maxTypes));
    }

    public static boolean hasMeters() {
        return ClassUtils.isPresent(METER_REGISTRY, MicrometerListeners.class.getClassLoader());
    }

    /** Adds nothing without a registry, which spares each call its timing. */
    public void addTo(KeyLockSettings.Builder settings) {
        listeners.forEach(settings::listener);
    }

    @Override
    public void afterSingletonsInstantiated() {
        listeners.forEach(listener -> listener.connect(beans));
    }

    private <R, L extends KeyLockListener> void offer(Class<L> kind, Class<R> registry, Function<R, L> create) {
        if (hasBean(registry) && !hasBean(kind)) {
            listeners.add(new Late<>(registry, create));
        }
    }

    private boolean hasBean(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type).length > 0;
    }

    /** Deaf until it is connected. A request stays with the listener that heard it begin, so gauges balance. */
    private static final class Late<R> implements KeyLockListener {
        private static final Request UNHEARD = new Request() {};

        private final Class<R> registry;
        private final Function<R, ? extends KeyLockListener> create;
        private volatile KeyLockListener target = (backend, key) -> UNHEARD;

        Late(Class<R> registry, Function<R, ? extends KeyLockListener> create) {
            this.registry = registry;
            this.create = create;
        }

        void connect(ListableBeanFactory beans) {
            beans.getBeanProvider(registry).ifUnique(found -> target = create.apply(found));
        }

        @Override
        public Request requested(String backend, String key) {
            return requested(backend, key, LockMode.EXCLUSIVE);
        }

        @Override
        public Request requested(String backend, String key, LockMode mode) {
            return key.equals(HEALTH_KEY) ? UNHEARD : target.requested(backend, key, mode);
        }

        @Override
        public void retrying(String backend, String type, Throwable failure) {
            target.retrying(backend, type, failure);
        }

        @Override
        public void skipped(String backend, String type) {
            target.skipped(backend, type);
        }
    }

    @ConditionalOnClass(name = METER_REGISTRY)
    public static final class Meters {

        /** Boot makes timers of every observation, and these would repeat {@code keylock.wait} and {@code keylock.hold}. */
        @Bean
        static MeterFilter keyLockObservationTimersFilter() {
            return MeterFilter.deny(id ->
                    id.getName().startsWith("keylock.waiting") || id.getName().startsWith("keylock.holding"));
        }

        static void offerTo(MicrometerListeners listeners, int maxTypes) {
            listeners.offer(
                    KeyLockMetrics.class, MeterRegistry.class, registry -> new KeyLockMetrics(registry, maxTypes));
        }
    }
}
