package io.keylock.spring.advice;

import io.keylock.spring.method.Hierarchy;
import io.keylock.spring.method.LockedMethod;
import io.keylock.spring.method.LockedMethods;
import java.lang.reflect.Method;
import java.util.stream.IntStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;

/** Arranges the things in a proxy's chain that order values cannot. */
final class AdviceOrder implements BeanPostProcessor, Ordered {
    static final int ORDER = CircularBeans.ORDER + 1;

    private final LockedMethods methods;
    private final Advisor resultCheck;

    AdviceOrder(LockedMethods methods) {
        this.methods = methods;
        this.resultCheck = new DefaultPointcutAdvisor(
                new StaticMethodMatcherPointcut() {
                    @Override
                    public boolean matches(Method method, Class<?> targetClass) {
                        LockedMethod locked = methods.find(method, targetClass);
                        return locked != null && locked.watchesResult();
                    }
                },
                (MethodInterceptor) this::checkResult);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy && !proxy.isFrozen() && placeOfLock(proxy) >= 0) {
            moveRetryOutsideLock(proxy);
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof IdempotentAdvisor idempotent) {
                    idempotent.complete(proxy);
                }
            }
            // Innermost, so that a refused result rolls the method's transaction back, and a publisher sees that
            // transaction.
            if (proxy.indexOf(resultCheck) < 0
                    && methods.behind(bean).stream().anyMatch(locked -> locked.watchesResult())) {
                proxy.addAdvisor(resultCheck);
            }
        }
        return bean;
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    /**
     * Spring Retry orders itself just outside the transaction, where it would pause with the key held and never see a
     * timeout. The {@code @Retryable} of Spring Framework 7 puts itself first, as {@code @Async} does.
     */
    private static void moveRetryOutsideLock(Advised proxy) {
        Advisor[] chain = proxy.getAdvisors();
        for (int i = placeOfLock(proxy) + 1; i < chain.length; i++) {
            // Asked of the advisor, since asking for the advice may make a bean.
            if (Hierarchy.of(chain[i].getClass()).stream()
                    .anyMatch(type -> type.getName().startsWith("org.springframework.retry."))) {
                proxy.removeAdvisor(i);
                proxy.addAdvisor(placeOfLock(proxy), chain[i]);
            }
        }
    }

    private static int placeOfLock(Advised proxy) {
        Advisor[] chain = proxy.getAdvisors();
        return IntStream.range(0, chain.length)
                .filter(i -> chain[i] instanceof KeyLockedAdvisor || chain[i] instanceof IdempotentAdvisor)
                .findFirst()
                .orElse(-1);
    }

    private @Nullable Object checkResult(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        LockedMethod locked = target == null ? null : methods.find(invocation.getMethod(), target.getClass());
        return locked == null ? invocation.proceed() : locked.insideTransaction((ProxyMethodInvocation) invocation);
    }
}
