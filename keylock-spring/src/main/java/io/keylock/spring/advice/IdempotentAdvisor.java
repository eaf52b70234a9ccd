package io.keylock.spring.advice;

import io.keylock.spring.idempotent.IdempotentMethod;
import io.keylock.spring.idempotent.IdempotentMethods;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.TransactionAttributeSourceAdvisor;

/**
 * Puts {@link IdempotentMethod} into Spring's proxies, in two places. Duplicates queue here, just inside the lock and
 * before they have a connection. The claim is made by {@link Inner}, last in the chain. So Spring's own advice begins the
 * transaction, and a replayed call still passes method security, whatever its order.
 */
@SuppressWarnings("serial")
final class IdempotentAdvisor extends StaticMethodMatcherPointcutAdvisor {
    private static final String CLAIM = IdempotentAdvisor.class.getName();

    private final IdempotentMethods methods;
    private final Inner inner;

    IdempotentAdvisor(IdempotentMethods methods) {
        this.methods = methods;
        setClassFilter(type -> !methods.of(type).isEmpty());
        setAdvice((MethodInterceptor) this::invoke);
        setOrder(KeyLockedAdvisor.ORDER + 1);
        this.inner = new Inner(getPointcut());
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return methods.find(method, targetClass) != null;
    }

    /** Adds the second place to a proxy that has the first. */
    void complete(Advised proxy) {
        boolean begins = Arrays.stream(proxy.getAdvisors())
                .anyMatch(advisor -> advisor instanceof BeanFactoryTransactionAttributeSourceAdvisor
                        || advisor instanceof TransactionAttributeSourceAdvisor);
        for (IdempotentMethod method : methods.behind(proxy)) {
            ProxyRules.requireInterceptable(method.declaration());
            ProxyRules.requireExposed(method.declaration(), proxy);
            if (!begins) {
                method.requireJoiningPropagation();
            }
        }
        if (proxy.indexOf(inner) < 0) {
            proxy.addAdvisor(inner);
        }
    }

    private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        Method method = invocation.getMethod();
        IdempotentMethod found = methods.find(method, target == null ? method.getDeclaringClass() : target.getClass());
        if (found == null) {
            return invocation.proceed();
        }
        ProxyMethodInvocation rest = (ProxyMethodInvocation) invocation;
        return found.call(target, invocation.getArguments(), claim -> {
            rest.setUserAttribute(CLAIM, claim);
            return rest.invocableClone().proceed();
        });
    }

    static final class Inner extends DefaultPointcutAdvisor {
        Inner(Pointcut pointcut) {
            super(pointcut, (MethodInterceptor) invocation ->
                    ((ProxyMethodInvocation) invocation).getUserAttribute(CLAIM) instanceof IdempotentMethod.Claim claim
                            ? claim.around(invocation::proceed)
                            : invocation.proceed());
        }
    }
}
