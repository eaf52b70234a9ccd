package io.keylock.spring.boot;

import io.keylock.KeyLockSettings;
import io.keylock.spring.micrometer.KeyLockMetrics;
import io.keylock.spring.micrometer.KeyLockObservations;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/**
 * Reports to the registries that the application has. They are looked up when the settings are made, so the order of
 * auto-configurations, whose names differ between Boot's versions, does not matter.
 */
final class MicrometerListeners {
    private static final String METER_REGISTRY = "io.micrometer.core.instrument.MeterRegistry";

    private MicrometerListeners() {}

    static boolean hasMeters() {
        return ClassUtils.isPresent(METER_REGISTRY, MicrometerListeners.class.getClassLoader());
    }

    static void addTo(KeyLockSettings.Builder settings, BeanFactory beans, int maxTypes) {
        if (hasMeters()) {
            Meters.addTo(settings, beans, maxTypes);
        }
        // Spring's context module depends on micrometer-observation, so that is always there.
        if (beans.getBeanProvider(KeyLockObservations.class).stream().findAny().isEmpty()) {
            beans.getBeanProvider(ObservationRegistry.class)
                    .ifUnique(registry -> settings.listener(new KeyLockObservations(registry, maxTypes)));
        }
    }

    @ConditionalOnClass(name = METER_REGISTRY)
    static final class Meters {

        /** Boot makes timers of every observation, and these would repeat {@code keylock.wait} and {@code keylock.hold}. */
        @Bean
        static MeterFilter keyLockObservationTimersFilter() {
            return MeterFilter.deny(id ->
                    id.getName().startsWith("keylock.waiting") || id.getName().startsWith("keylock.holding"));
        }

        static void addTo(KeyLockSettings.Builder settings, BeanFactory beans, int maxTypes) {
            if (beans.getBeanProvider(KeyLockMetrics.class).stream().findAny().isEmpty()) {
                beans.getBeanProvider(MeterRegistry.class)
                        .ifUnique(registry -> settings.listener(new KeyLockMetrics(registry, maxTypes)));
            }
        }
    }
}
