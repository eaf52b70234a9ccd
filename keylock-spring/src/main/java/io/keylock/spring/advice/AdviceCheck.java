package io.keylock.spring.advice;

import io.keylock.KeyLockSetupException;
import io.keylock.spring.method.AnnotatedMethod;
import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.Hierarchy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/**
 * Requires that the object which the application calls really takes the lock, by every signature of a locked method.
 * It looks at the object that post-processors are given, and again at the singleton that the context exposes.
 */
final class AdviceCheck implements BeanPostProcessor, SmartInitializingSingleton, Ordered {
    private final ConfigurableListableBeanFactory beans;
    private final AllMethods methods;
    private final EarlyBeans early;
    private final Map<String, Collection<AnnotatedMethod>> advised = new ConcurrentHashMap<>();
    private volatile boolean started;

    AdviceCheck(ConfigurableListableBeanFactory beans, AllMethods methods, EarlyBeans early) {
        this.beans = beans;
        this.methods = methods;
        this.early = early;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        early.passedProxyCreator(name);
        Collection<AnnotatedMethod> locked = methods.behind(bean);
        for (AnnotatedMethod method : locked) {
            Declaration declaration = method.declaration();
            ProxyRules.requireInterceptable(declaration);
            WovenAsync.requireWovenLock(declaration, beans);
            if (!declaration.woven() && !takesLock(bean, declaration)) {
                throw unlocked(
                        declaration,
                        name,
                        "got no proxy that " + declaration.guard()
                                + "s it. Spring proxies no aspect, advisor or interceptor, and does not"
                                + " look behind a proxy that the application made",
                        "Move the method to an ordinary bean, or put the annotation on the interface that is proxied.");
            }
        }
        if (!started && !locked.isEmpty()) {
            advised.put(name, locked);
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        early.drain()
                .forEach((name, bean) -> requireLocks(
                        name,
                        bean,
                        "was made for a post-processor, before Spring makes proxies",
                        "Have the post-processor take it, or the bean that needs it, as an ObjectProvider or with"
                                + " @Lazy, and declare the post-processor in a static @Bean method. What needs it: "
                                + Arrays.toString(beans.getDependentBeans(name)) + "."));
        for (String name : beans.getSingletonNames()) {
            // A ready-made object in the place of a defined bean is a test's double, such as a @MockitoBean.
            Object bean = beans.containsBeanDefinition(name) ? null : beans.getSingleton(name);
            if (bean != null) {
                requireLocks(
                        name,
                        bean,
                        "was registered ready-made, and so got no proxy",
                        "Let Spring make it: use a @Bean method or registerBean in place of registerSingleton.");
            }
        }
        advised.forEach(this::requireStillLocks);
        advised.clear();
    }

    @Override
    public int getOrder() {
        return AdviceOrder.ORDER + 1;
    }

    /** For an object that passed no post-processor, and so is unknown to the aspect too. */
    private void requireLocks(String name, Object bean, String why, String action) {
        for (AnnotatedMethod method : methods.behind(bean)) {
            if (!takesLock(bean, method.declaration())) {
                throw unlocked(method.declaration(), name, why, action);
            }
        }
    }

    /** A wrapper that cannot be looked into was given the proxy, and is taken to call it. */
    private void requireStillLocks(String name, Collection<AnnotatedMethod> locked) {
        Object bean = beans.getSingleton(name);
        if (bean == null) {
            return;
        }
        Class<?> innermost = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        for (AnnotatedMethod method : locked) {
            Declaration declaration = method.declaration();
            if (innermost == declaration.beanClass() && !declaration.woven() && !takesLock(bean, declaration)) {
                throw unlocked(
                        declaration,
                        name,
                        "lost its " + declaration.guard() + "'s advice to a post-processor",
                        "Have that post-processor wrap the proxy that it is given, and not the proxy's target.");
            }
        }
    }

    private static boolean takesLock(Object bean, Declaration declaration) {
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
            Class<?> target = proxy.getTargetClass();
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof PointcutAdvisor lock
                        && (declaration.isLock()
                                ? lock instanceof KeyLockedAdvisor
                                : lock instanceof IdempotentAdvisor.Inner)
                        && target != null
                        && signatures(declaration, proxy)
                                .allMatch(signature ->
                                        lock.getPointcut().getMethodMatcher().matches(signature, target))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Stream<Method> signatures(Declaration declaration, Object proxy) {
        Method method = declaration.method();
        return Hierarchy.methods(declaration.beanClass())
                .filter(signature -> signature.getName().equals(method.getName())
                        && !Modifier.isPrivate(signature.getModifiers())
                        && signature.getDeclaringClass().isInstance(proxy)
                        && method.equals(Hierarchy.implementation(signature, declaration.beanClass())));
    }

    private static KeyLockSetupException unlocked(Declaration declaration, String name, String why, String action) {
        return declaration.refused(
                "would run with no " + declaration.guard() + ", because the bean '" + name + "' " + why, action);
    }
}
