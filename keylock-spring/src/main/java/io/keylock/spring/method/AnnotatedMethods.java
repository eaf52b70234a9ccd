package io.keylock.spring.method;

import io.keylock.KeyLockSetupException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;

/** The methods of one context that have one annotation. Each class is read, checked and has its expressions parsed once. */
public abstract class AnnotatedMethods<M extends AnnotatedMethod> {
    private final OfClass<M> none = new OfClass<>(Map.of(), Map.of());
    private final Map<Class<?>, OfClass<M>> classes = new ConcurrentHashMap<>();
    private final Class<? extends Annotation> kind;

    protected AnnotatedMethods(Class<? extends Annotation> kind) {
        this.kind = kind;
    }

    protected abstract M create(Declaration declaration);

    /** Throws {@link KeyLockSetupException} if one of them cannot work. */
    public Collection<M> of(Class<?> targetClass) {
        return read(targetClass).byImplementation().values();
    }

    /** The target's own, else its proxy's: a repository is annotated on an interface that only the proxy has. */
    public Collection<M> behind(Object bean) {
        if (bean instanceof AopInfrastructureBean) {
            // A scoped proxy only forwards to a bean that is checked by itself.
            return List.of();
        }
        Object target = AopProxyUtils.getSingletonTarget(bean);
        Collection<M> inner = target == null ? List.of() : behind(target);
        return inner.isEmpty() ? of(bean.getClass()) : inner;
    }

    /** What a call of {@code invoked}, which may be an interface's or a bridge method, reaches. */
    @Nullable
    public M find(Method invoked, Class<?> targetClass) {
        OfClass<M> known = read(targetClass);
        M found = known.byInvoked().get(invoked);
        if (found == null && !known.byImplementation().isEmpty()) {
            found = known.byImplementation().get(Hierarchy.implementation(invoked, targetClass));
            if (found != null) {
                known.byInvoked().put(invoked, found);
            }
        }
        return found;
    }

    private OfClass<M> read(Class<?> targetClass) {
        OfClass<M> known = classes.get(targetClass);
        if (known == null) {
            // Not computeIfAbsent: reading loads classes and asks the bean factory, which has locks of its own.
            Class<?> userClass = ClassUtils.getUserClass(targetClass);
            known = userClass == targetClass ? parse(targetClass) : read(userClass);
            classes.putIfAbsent(targetClass, known);
        }
        return known;
    }

    private OfClass<M> parse(Class<?> beanClass) {
        Map<Method, M> methods = new LinkedHashMap<>();
        for (Declaration declaration : Declaration.allOf(beanClass, kind)) {
            methods.put(declaration.method(), create(declaration));
        }
        return methods.isEmpty() ? none : new OfClass<>(methods, new ConcurrentHashMap<>());
    }

    private record OfClass<M>(Map<Method, M> byImplementation, Map<Method, M> byInvoked) {}
}
