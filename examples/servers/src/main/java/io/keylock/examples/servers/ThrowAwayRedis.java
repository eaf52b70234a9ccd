package io.keylock.examples.servers;

import io.keylock.testkit.server.RedisServer;
import java.util.Map;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Starts a server for the demo, unless it was given one. As a post-processor it precedes, and outlasts, its clients. */
@Profile("redis")
@ConditionalOnExpression("!environment.containsProperty('spring.data.redis.url')")
public class ThrowAwayRedis implements BeanFactoryPostProcessor, AutoCloseable {
    private final RedisServer server = RedisServer.start();

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        beans.getBean(ConfigurableEnvironment.class)
                .getPropertySources()
                .addFirst(new MapPropertySource("throwAwayRedis", Map.of("spring.data.redis.url", server.address())));
    }

    @Override
    public void close() {
        server.close();
    }
}
