package io.keylock.spring.idempotent;

import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.spring.method.Declaration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** The transaction that an idempotent method declares, and the section that claims in it. */
final class MethodTransactions {
    private final @Nullable TransactionAttribute declared;
    private final IdempotentSection section;
    private final TransactionSection joining;

    MethodTransactions(Declaration declaration, ListableBeanFactory beans) {
        // The application's source knows its default rollback rules.
        this.declared = beans.getBeanProvider(TransactionAttributeSource.class)
                .getIfUnique(() -> new AnnotationTransactionAttributeSource(false))
                .getTransactionAttribute(declaration.method(), declaration.beanClass());
        DefaultTransactionDefinition definition =
                declared == null ? new DefaultTransactionDefinition() : new DefaultTransactionDefinition(declared);
        if (definition.isReadOnly()
                || definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_NEVER
                || definition.getPropagationBehavior() == TransactionDefinition.PROPAGATION_NOT_SUPPORTED) {
            throw declaration.refused(
                    "is declared read-only or to run with no transaction, but its claim is a write",
                    "Give the method a @Transactional that can write.");
        }
        this.section = sectionOf(declaration, declared == null ? null : managerOf(declaration, declared, beans), beans);
        try {
            section.requireTable();
        } catch (IllegalStateException missing) {
            throw declaration.refused("cannot store its claims", String.valueOf(missing.getMessage()), missing);
        }
        definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRED);
        this.joining = new SpringTransactionSection(section.transactionManager(), definition);
    }

    IdempotentSection section() {
        return section;
    }

    /** Joins the transaction that Spring's advice has begun, or else begins one. */
    TransactionSection joining() {
        return joining;
    }

    boolean commitsAfter(Throwable failure) {
        return declared != null && !declared.rollbackOn(failure);
    }

    static void requireJoining(Declaration declaration) {
        TransactionAttribute declared = new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(declaration.method(), declaration.beanClass());
        if (declared != null
                && declared.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRED
                && declared.getPropagationBehavior() != TransactionDefinition.PROPAGATION_SUPPORTS) {
            throw declaration.refused(
                    "has a propagation that its proxy does not apply, so its claim would not be in that transaction",
                    "Use the default propagation, or @EnableTransactionManagement's proxy mode.");
        }
    }

    /** By the rules of Spring's transaction advice. */
    private static TransactionManager managerOf(
            Declaration declaration, TransactionAttribute declared, ListableBeanFactory beans) {
        String name = declared.getQualifier();
        try {
            if (name != null && !name.isEmpty()) {
                return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, name);
            }
            String ofClass = BeanFactoryAnnotationUtils.getQualifierValue(declaration.beanClass());
            if (ofClass != null && !ofClass.isEmpty()) {
                try {
                    return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, TransactionManager.class, ofClass);
                } catch (NoSuchBeanDefinitionException ignored) {
                    // The class's qualifier is for something else.
                }
            }
            TransactionManagementConfigurer configurer =
                    beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
            return configurer != null
                    ? configurer.annotationDrivenTransactionManager()
                    : beans.getBean(TransactionManager.class);
        } catch (NoSuchBeanDefinitionException none) {
            throw declaration.refused(
                    "has no one transaction manager: " + none.getMessage(),
                    "Declare one, or name it in @Transactional.");
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static IdempotentSection sectionOf(
            Declaration declaration, @Nullable TransactionManager manager, ListableBeanFactory beans) {
        IdempotentSection primary =
                beans.getBeanProvider(IdempotentSection.class).getIfUnique();
        if (primary != null && (manager == null || primary.transactionManager() == manager)) {
            return primary;
        }
        List<IdempotentSection> fitting =
                BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, IdempotentSection.class).values().stream()
                        .filter(section -> manager == null || section.transactionManager() == manager)
                        .toList();
        if (fitting.size() != 1) {
            throw declaration.refused(
                    "has " + (fitting.isEmpty() ? "no" : "more than one")
                            + " IdempotentSection bean for its transaction manager",
                    "Declare one for each manager, with IdempotentSection.builder(dataSource, transactionManager).build(),"
                            + " and name the manager in @Transactional if there are several.");
        }
        return fitting.get(0);
    }
}
