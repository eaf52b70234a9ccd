package io.keylock.spring.boot;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;

/** The beans of the redis backend. It is loaded without that module too, so it names none of its classes. */
@ConditionalOnBackend(Backend.REDIS)
final class RedisConfiguration {

    @Bean(RedisSetup.BEAN_NAME)
    @ConditionalOnMissingBean(KeyLockManager.class)
    RedisSetup keyLockRedisSetup(ConfigurableApplicationContext context, KeyLockProperties properties) {
        return new RedisSetup(context, properties.redis());
    }

    @Bean
    @Fallback
    @ConditionalOnMissingBean
    KeyLockManager keyLockManager(RedisSetup setup, KeyLockSettings settings) {
        return new DistributedKeyLockManager(setup.backend(), settings);
    }
}
