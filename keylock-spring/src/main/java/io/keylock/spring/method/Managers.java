package io.keylock.spring.method;

import io.keylock.KeyLockManager;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;

/** The {@link KeyLockManager} beans of a context and its parents. */
final class Managers {
    private final ListableBeanFactory beans;

    Managers(ListableBeanFactory beans) {
        this.beans = beans;
    }

    KeyLockManager of(Declaration declaration) {
        String[] names = BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, KeyLockManager.class);
        if (names.length == 0) {
            throw declaration.refused(
                    "has no KeyLockManager bean to take its lock from",
                    "Declare one. For locks within one JVM:"
                            + " @Bean KeyLockManager keyLockManager() { return new InMemoryKeyLockManager(); }");
        }
        String name = declaration.attributes().manager().strip();
        if (name.isEmpty()) {
            try {
                return beans.getBean(KeyLockManager.class);
            } catch (NoUniqueBeanDefinitionException several) {
                // Not kept as the cause, or Boot would report it in place of this.
                throw declaration.refused(
                        "could use any of the KeyLockManager beans " + Arrays.toString(names),
                        "Choose one with manager = \"name\", or mark one @Primary.");
            }
        }
        if (beans.containsBean(name) && beans.getBean(name) instanceof KeyLockManager named) {
            return named;
        }
        throw declaration.refused(
                "has manager = \"" + name + "\", which is not the name of a KeyLockManager bean",
                "Name one of " + Arrays.toString(names) + ".");
    }

    /** Whether every {@code @Transactional} method must be using the same transaction manager. */
    boolean haveOneTransactionManager() {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, TransactionManager.class).length == 1;
    }

    /** Whether a {@code @Transactional} method is known to get a manager that is not reactive. It chooses as Spring does. */
    boolean bindsToThread(@Nullable String qualifier, Class<?> beanClass) {
        Qualifier onClass = AnnotatedElementUtils.findMergedAnnotation(beanClass, Qualifier.class);
        String name = qualifier != null && !qualifier.isEmpty() ? qualifier : onClass == null ? "" : onClass.value();
        TransactionManager chosen =
                BeanFactoryAnnotationUtils.qualifiedBeansOfType(beans, TransactionManager.class, name).values().stream()
                        .findFirst()
                        .orElse(null);
        if (chosen == null) {
            TransactionManagementConfigurer configurer =
                    beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
            chosen = configurer != null
                    ? configurer.annotationDrivenTransactionManager()
                    : beans.getBeanProvider(TransactionManager.class).getIfUnique();
        }
        return chosen instanceof PlatformTransactionManager;
    }

    /** Walks every held key, so it is for the path after a failure only. */
    boolean anyKeyHeldByCurrentThread() {
        return BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, KeyLockManager.class, false, false)
                .values()
                .stream()
                .anyMatch(KeyLockManager::isAnyHeldByCurrentThread);
    }
}
