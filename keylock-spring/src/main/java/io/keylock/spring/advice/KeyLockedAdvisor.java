package io.keylock.spring.advice;

import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.LockedMethod;
import io.keylock.spring.method.LockedMethods;
import io.keylock.spring.weaving.MethodBody;
import io.keylock.spring.weaving.WovenCalls;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;

/** Puts {@link LockedMethod} into Spring's proxies. */
final class KeyLockedAdvisor implements PointcutAdvisor, Ordered {
    /** Outside transactions and caching at their default order. {@code @Async} always puts itself first. */
    static final int ORDER = LOWEST_PRECEDENCE - 1000;

    private final LockedMethods methods;
    private final MethodInterceptor advice = this::invoke;
    private final Pointcut pointcut;

    /** A slot keeps its first entry. A proxy passes the same {@link Method} each time, so identity will do. */
    private final @Nullable Reached[] reached = new Reached[512];

    private record Reached(Method method, Class<?> targetClass, LockedMethod locked) {}

    KeyLockedAdvisor(BeanFactory beans, LockedMethods methods) {
        this.methods = methods;
        StaticMethodMatcherPointcut locked = new StaticMethodMatcherPointcut() {
            @Override
            public boolean matches(Method method, Class<?> targetClass) {
                // A private method is the aspect's alone, and no reason to proxy its bean.
                LockedMethod found =
                        Modifier.isPrivate(method.getModifiers()) ? null : methods.find(method, targetClass);
                return found != null && !WovenAsync.applies(found.declaration(), beans);
            }
        };
        locked.setClassFilter(type -> !methods.of(type).isEmpty());
        this.pointcut = locked;
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
    }

    @Override
    public Advice getAdvice() {
        return advice;
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable LockedMethod find(Method method, Class<?> targetClass) {
        int slot = System.identityHashCode(method) & (reached.length - 1);
        Reached known = reached[slot];
        if (known != null && known.method() == method && known.targetClass() == targetClass) {
            return known.locked();
        }
        LockedMethod locked = methods.find(method, targetClass);
        if (known == null && locked != null) {
            reached[slot] = new Reached(method, targetClass, locked);
        }
        return locked;
    }

    private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Object target = invocation.getThis();
        Method method = invocation.getMethod();
        LockedMethod locked = find(method, target == null ? method.getDeclaringClass() : target.getClass());
        if (locked == null) {
            // The proxy chose this advice for another class of target, which has since been swapped.
            return invocation.proceed();
        }
        // A second proceed() on one invocation would pass over the inner advice, and so run with no transaction.
        ProxyMethodInvocation rest = (ProxyMethodInvocation) invocation;
        MethodBody body = locked.mayRunBodyAgain() ? () -> rest.invocableClone().proceed() : rest::proceed;
        Declaration declaration = locked.declaration();
        @Nullable Object[] arguments = invocation.getArguments();
        return locked.call(
                target,
                arguments,
                declaration.woven() ? WovenCalls.alreadyLocked(target, declaration.method(), arguments, body) : body);
    }
}
