package io.keylock.examples.reservation.web;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import io.keylock.examples.reservation.strategy.AnnotationStrategy;
import io.keylock.examples.reservation.strategy.ClaimStrategy;
import io.keylock.examples.reservation.strategy.LockStrategy;
import io.keylock.examples.reservation.strategy.RecoverStrategy;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.autoconfigure.jackson.Jackson2ObjectMapperBuilderCustomizer;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The choice of strategy, and how strictly JSON is read. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication
class WebConfiguration {
    static final int MAX_BODY_BYTES = 256 * 1024;

    /** By default a quantity of 1.5 would be read as 1, and a body of any size. */
    @Bean
    Jackson2ObjectMapperBuilderCustomizer strictJson() {
        return builder -> builder.featuresToDisable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .featuresToEnable(
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS, JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                .postConfigurer(mapper -> mapper.getFactory()
                        .setStreamReadConstraints(StreamReadConstraints.builder()
                                .maxDocumentLength(MAX_BODY_BYTES)
                                .build()));
    }

    @ConfigurationProperties("reservation")
    record Settings(@DefaultValue("lock") Choice strategy) {}

    enum Choice {
        LOCK(LockStrategy.class),
        RECOVER(RecoverStrategy.class),
        CLAIM(ClaimStrategy.class),
        ANNOTATION(AnnotationStrategy.class);

        final Class<? extends ReservationStrategy> type;

        Choice(Class<? extends ReservationStrategy> type) {
            this.type = type;
        }
    }
}
