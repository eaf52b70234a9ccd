package io.keylock.spring.advice;

import io.keylock.KeyLockSetupException;
import io.keylock.spring.method.Declaration;
import io.keylock.spring.method.Hierarchy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.springframework.aop.Advisor;
import org.springframework.aop.IntroductionAwareMethodMatcher;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/** What must hold for a proxy to take a method's lock, and to take it outside the transaction. */
final class ProxyRules {

    private ProxyRules() {}

    static void requireInterceptable(Declaration declaration) {
        Method method = declaration.method();
        int modifiers = method.getModifiers();
        if (Modifier.isPrivate(modifiers) && declaration.woven()) {
            return;
        }
        if (Modifier.isPrivate(modifiers)) {
            throw unreachable(
                    declaration,
                    "is private",
                    "Make it public, and call it from another bean."
                            + (declaration.isLock() ? " Or weave its class with KeyLockedAspect." : ""));
        }
        if (Modifier.isStatic(modifiers)) {
            throw unreachable(declaration, "is static", "Make it an instance method of a bean.");
        }
        if (Modifier.isFinal(modifiers)) {
            throw unreachable(
                    declaration,
                    "is final in " + method.getDeclaringClass().getSimpleName(),
                    "Remove final. In Kotlin, make it open.");
        }
        if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass()
                        .getPackageName()
                        .equals(declaration.beanClass().getPackageName())) {
            throw unreachable(
                    declaration,
                    "is package-private outside the package of "
                            + declaration.beanClass().getName(),
                    "Make it public or protected.");
        }
    }

    /** Goes by the chain that was built, not by order values, so ties and proxies around proxies count too. */
    static void requireLockOutsideTransaction(Declaration declaration, Object bean) {
        if (Modifier.isPrivate(declaration.method().getModifiers())) {
            return;
        }
        boolean inTransaction = false;
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof KeyLockedAdvisor) {
                    if (inTransaction) {
                        throw declaration.refused(
                                "has its transaction advice ordered outside the lock, so its transaction would begin"
                                        + " before the lock is taken",
                                "Give the transaction advice an order above " + KeyLockedAdvisor.ORDER
                                        + " (Ordered.LOWEST_PRECEDENCE - 1000), for example by removing order from"
                                        + " @EnableTransactionManagement.");
                    }
                    requireExposed(declaration, proxy);
                    return;
                }
                inTransaction |= advisor.getAdvice() instanceof TransactionInterceptor && applies(advisor, declaration);
            }
        }
    }

    static void requireExposed(Declaration declaration, Advised proxy) {
        if (!declaration.woven()
                && AopUtils.isJdkDynamicProxy(proxy)
                && Arrays.stream(proxy.getProxiedInterfaces())
                        .flatMap(type -> Arrays.stream(type.getMethods()))
                        .map(method -> Hierarchy.implementation(method, declaration.beanClass()))
                        .noneMatch(declaration.method()::equals)) {
            throw unreachable(
                    declaration,
                    "is in none of the interfaces that its bean is proxied by",
                    "Declare it in an interface, or use class proxies: @EnableKeyLocking(proxyTargetClass = true).");
        }
    }

    private static boolean applies(Advisor advisor, Declaration declaration) {
        Pointcut pointcut = advisor instanceof PointcutAdvisor narrowed ? narrowed.getPointcut() : Pointcut.TRUE;
        MethodMatcher matcher = pointcut.getMethodMatcher();
        Class<?> beanClass = declaration.beanClass();
        return pointcut.getClassFilter().matches(beanClass)
                && (matcher instanceof IntroductionAwareMethodMatcher aware
                        ? aware.matches(declaration.annotated(), beanClass, false)
                        : matcher.matches(declaration.annotated(), beanClass));
    }

    private static KeyLockSetupException unreachable(Declaration declaration, String why, String action) {
        return declaration.refused(why + ", so a proxy cannot take its " + declaration.guard(), action);
    }
}
