package io.keylock.spring.boot.settings;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockManager;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Matches if one of the given backends is selected. Where the application has its own manager, only the property selects one. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnBackend.Selected.class)
public @interface ConditionalOnBackend {

    Backend[] value();

    final class Selected implements ConfigurationCondition {

        @Override
        public ConfigurationPhase getConfigurationPhase() {
            return ConfigurationPhase.REGISTER_BEAN;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            String name = context.getEnvironment().getProperty(Backend.PROPERTY);
            if (!StringUtils.hasText(name) && hasManager(context)) {
                return false;
            }
            Backend[] wanted =
                    metadata.getAnnotations().get(ConditionalOnBackend.class).getEnumArray("value", Backend.class);
            return List.of(wanted)
                    .contains(Backend.select(name, marker -> ClassUtils.isPresent(marker, context.getClassLoader())));
        }

        private static boolean hasManager(ConditionContext context) {
            String[] managers = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(
                    requireNonNull(context.getBeanFactory()), KeyLockManager.class, true, false);
            return managers.length > 0;
        }
    }
}
