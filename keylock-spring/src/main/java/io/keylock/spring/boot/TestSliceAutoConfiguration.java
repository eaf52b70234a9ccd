package io.keylock.spring.boot;

import io.keylock.KeyLockManager;
import io.keylock.spring.boot.jdbc.SqlConfiguration;
import io.keylock.spring.boot.redis.RedisConfiguration;
import io.keylock.spring.idempotent.TestSlice;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;

/**
 * Loaded only by Boot's test slices, beside {@link KeyLockAutoConfiguration}. Most slices lock nothing and have no
 * server, so a distributed backend starts only if a bean injects the manager or has a locked method.
 */
@AutoConfiguration
final class TestSliceAutoConfiguration {

    private TestSliceAutoConfiguration() {}

    @Bean
    static TestSlice keyLockTestSlice() {
        return new TestSlice();
    }

    @Bean
    static BeanFactoryPostProcessor keyLockBackendOnDemand() {
        return beans -> {
            defer(beans, SqlConfiguration.MYSQL_SETUP);
            defer(beans, SqlConfiguration.POSTGRESQL_SETUP);
            defer(beans, RedisConfiguration.SETUP);
        };
    }

    private static void defer(ConfigurableListableBeanFactory beans, String setup) {
        if (!beans.containsBeanDefinition(setup)) {
            return;
        }
        beans.getBeanDefinition(setup).setLazyInit(true);
        for (String manager : beans.getBeanNamesForType(KeyLockManager.class, false, false)) {
            if (beans.containsBeanDefinition(manager)) {
                beans.getBeanDefinition(manager).setLazyInit(true);
            }
        }
        // It would make the manager in order to log it. A test has no traffic to drain at shutdown.
        for (String lifecycle : beans.getBeanNamesForType(ManagerLifecycle.class, false, false)) {
            ((BeanDefinitionRegistry) beans).removeBeanDefinition(lifecycle);
        }
    }
}
