package io.keylock.spring.advice;

import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.selfcall.SelfCallCheck;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.CannotLoadBeanClassException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;

/** Finds every annotated method that cannot work while the application starts, so that no call has to. */
final class StartUpCheck implements BeanPostProcessor, SmartInitializingSingleton, Ordered {
    private final ConfigurableListableBeanFactory beans;
    private final AllMethods methods;
    private final SelfCallCheck selfCalls;

    /** By bean name, for the checks that need the finished context. */
    private final Map<String, Collection<AnnotatedMethod>> seen = new ConcurrentHashMap<>();

    private volatile boolean started;

    StartUpCheck(ConfigurableListableBeanFactory beans, AllMethods methods, SelfCallCheck selfCalls) {
        this.beans = beans;
        this.methods = methods;
        this.selfCalls = selfCalls;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Collection<AnnotatedMethod> locked = methods.behind(bean);
        check(locked, bean);
        if (!started && !locked.isEmpty()) {
            seen.put(name, locked);
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        // Again, because a bean that was wrapped later showed no final proxy above.
        seen.forEach((name, locked) -> check(locked, beans.getSingleton(name)));
        seen.clear();
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = typeOfBeanNotYetMade(name);
            if (type != null) {
                check(methods.of(type), null);
            }
        }
    }

    /** After the proxy creator, whose chain is to be checked. */
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private void check(Collection<AnnotatedMethod> locked, @Nullable Object bean) {
        for (AnnotatedMethod method : locked) {
            ProxyRules.requireInterceptable(method.declaration());
            WovenAsync.requireWovenLock(method.declaration(), beans);
            if (bean != null && method.declaration().isLock()) {
                ProxyRules.requireLockOutsideTransaction(method.declaration(), bean);
            }
            if (started) {
                method.requireReady();
            }
        }
        // Last, since a private method is always called through this, and has a plainer error above.
        locked.forEach(method -> selfCalls.check(method.declaration().beanClass(), bean));
    }

    /** A lazy, prototype or scoped bean. An abstract type is left out: its implementation may annotate otherwise. */
    private @Nullable Class<?> typeOfBeanNotYetMade(String name) {
        if (beans.containsSingleton(name) || beans.getBeanDefinition(name).isAbstract()) {
            return null;
        }
        try {
            Class<?> type = beans.getType(name, false);
            return type == null || Modifier.isAbstract(type.getModifiers()) ? null : type;
        } catch (CannotLoadBeanClassException neverUsable) {
            return null;
        }
    }
}
