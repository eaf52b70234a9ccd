package io.keylock.spring.boot;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockListener;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.spring.EnableKeyLocking;
import io.keylock.spring.boot.health.HealthConfiguration;
import io.keylock.spring.boot.jdbc.BulkInsertConfiguration;
import io.keylock.spring.boot.jdbc.IdempotencyConfiguration;
import io.keylock.spring.boot.jdbc.SqlConfiguration;
import io.keylock.spring.boot.redis.RedisConfiguration;
import io.keylock.spring.boot.settings.Backend;
import io.keylock.spring.boot.settings.ConditionalOnBackend;
import io.keylock.spring.boot.settings.KeyLockProperties;
import io.keylock.spring.boot.settings.MicrometerListeners;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Turns on {@code @KeyLocked}, and provides a {@link KeyLockManager} and a {@link TransactionSection} unless the
 * application has its own. Name this class only to exclude it, or to import it into a test slice that is not
 * one of Boot's own.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.web.reactive.error.ErrorWebFluxAutoConfiguration",
            "org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration"
        },
        afterName = {
            // Boot 3.5
            "org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration",
            "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
            "org.springframework.boot.autoconfigure.transaction.jta.JtaAutoConfiguration",
            "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
            // Boot 4
            "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration",
            "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
            "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration",
            "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
        })
@EnableConfigurationProperties(KeyLockProperties.class)
@EnableKeyLocking
@Import({
    SqlConfiguration.class,
    RedisConfiguration.class,
    IdempotencyConfiguration.class,
    BulkInsertConfiguration.class,
    EndpointConfiguration.class,
    HealthConfiguration.class,
    WebConfiguration.Servlet.class,
    WebConfiguration.Reactive.class,
    MicrometerListeners.Meters.class
})
public final class KeyLockAutoConfiguration {

    KeyLockAutoConfiguration() {}

    @Bean
    @ImportRuntimeHints(BuiltBackendCheck.Hints.class)
    static BuiltBackendCheck keyLockBuiltBackendCheck(Environment environment) {
        return new BuiltBackendCheck(environment);
    }

    @Bean
    MicrometerListeners keyLockMicrometerListeners(ListableBeanFactory beans, KeyLockProperties properties) {
        return new MicrometerListeners(beans, properties.metrics().maxTypes());
    }

    /** A bean, so that a manager of the application's own can have the properties and the metrics too. */
    @Bean
    @ConditionalOnMissingBean
    KeyLockSettings keyLockSettings(KeyLockProperties properties, MicrometerListeners micrometer, BeanFactory beans) {
        KeyLockSettings.Builder settings = properties.settings();
        micrometer.addTo(settings);
        beans.getBeanProvider(KeyLockListener.class).orderedStream().forEach(settings::listener);
        return settings.build();
    }

    /** A fallback, so that an application's own {@code ExclusiveSection} is the one injected under that type. */
    @Bean({"keyLockManager", BuiltBackendCheck.MEMORY_MANAGER})
    @Fallback
    @ConditionalOnMissingBean
    @ConditionalOnBackend(Backend.MEMORY)
    KeyLockManager keyLockManager(KeyLockSettings settings) {
        return new InMemoryKeyLockManager(settings);
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(PlatformTransactionManager.class)
    TransactionSection keyLockTransactionSection(PlatformTransactionManager transactionManager) {
        return new SpringTransactionSection(transactionManager);
    }

    @Bean
    ManagerLifecycle keyLockManagerLifecycle(ConfigurableApplicationContext context, KeyLockProperties properties) {
        return new ManagerLifecycle(context, properties.shutdownTimeout(), properties.maskKeys());
    }
}
