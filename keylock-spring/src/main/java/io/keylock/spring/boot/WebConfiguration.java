package io.keylock.spring.boot;

import io.keylock.spring.web.ReactiveAnswers;
import io.keylock.spring.web.ServletAnswers;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;

/** Provides the HTTP answers for the web stack that the application runs on. */
final class WebConfiguration {
    private static final String ENABLED = "keylock.web.enabled";

    private WebConfiguration() {}

    @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnBooleanProperty(name = ENABLED, matchIfMissing = true)
    static final class Servlet {
        @Bean
        ServletAnswers.Resolver keyLockExceptionResolver() {
            return new ServletAnswers.Resolver();
        }

        @Bean
        ServletAnswers.Filter keyLockExceptionFilter() {
            return new ServletAnswers.Filter();
        }
    }

    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBooleanProperty(name = ENABLED, matchIfMissing = true)
    static final class Reactive {
        private static final String BOOTS_HANDLER = "errorWebExceptionHandler";
        private static final int BOOTS_ORDER = -1;

        /**
         * Last, unless Boot's own catch-all is there. Then it has the same order, and the order of declaration puts it
         * after the application's handlers and before Boot's.
         */
        @Bean
        ReactiveAnswers keyLockWebExceptionHandler(ConfigurableListableBeanFactory beans) {
            boolean boots = beans.containsBeanDefinition(BOOTS_HANDLER)
                    && String.valueOf(beans.getBeanDefinition(BOOTS_HANDLER).getFactoryBeanName())
                            .endsWith(".ErrorWebFluxAutoConfiguration");
            return new ReactiveAnswers(boots ? BOOTS_ORDER : Ordered.LOWEST_PRECEDENCE);
        }
    }
}
