package io.keylock.spring.boot.health;

import static java.util.Objects.requireNonNull;

import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Provides the health indicator {@code keylock} where the application has Boot's health support. */
@Conditional(HealthConfiguration.Enabled.class)
@ImportRuntimeHints(IndicatorFactory.Hints.class)
public final class HealthConfiguration {

    /** The wildcard makes Spring ask the factory for its type. */
    @Bean
    @ConditionalOnMissingBean(name = {"keylockHealthIndicator", "keylockHealthContributor"})
    static FactoryBean<?> keylockHealthIndicator(ConfigurableListableBeanFactory beans) {
        return new IndicatorFactory(
                new BackendCheck(beans), requireNonNull(IndicatorFactory.indicatorType(beans.getBeanClassLoader())));
    }

    /** As {@code @ConditionalOnEnabledHealthIndicator}, which Boot 4 moved as well. */
    static final class Enabled implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment settings = context.getEnvironment();
            boolean byDefault = settings.getProperty("management.health.defaults.enabled", Boolean.class, true);
            return settings.getProperty("management.health.keylock.enabled", Boolean.class, byDefault)
                    && IndicatorFactory.indicatorType(context.getClassLoader()) != null;
        }
    }
}
