package io.keylock.spring.boot;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Provides the actuator endpoint where the application exposes it. */
@ConditionalOnClass(
        name = "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
final class EndpointConfiguration {

    @Bean
    @ConditionalOnAvailableEndpoint
    KeyLocksEndpoint keyLocksEndpoint(ListableBeanFactory beans) {
        return new KeyLocksEndpoint(beans);
    }
}
