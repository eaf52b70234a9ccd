package io.keylock.spring.selfcall;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Asks Spring Data which of a repository's methods a query or a fragment answers. Only the proxy's advice knows. */
final class RepositoryRouting {
    private static final String ADVICE =
            "org.springframework.data.repository.core.support.QueryExecutorMethodInterceptor";

    private RepositoryRouting() {}

    /** Of any other proxy, every method is taken to reach the target. */
    static Predicate<Method> pastTheTarget(Object bean) {
        for (Object each = bean; each instanceof Advised proxy; each = AopProxyUtils.getSingletonTarget(each)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                Object advice = advisor.getAdvice();
                Field field = advice.getClass().getName().equals(ADVICE)
                        ? ReflectionUtils.findField(advice.getClass(), "repositoryInformation")
                        : null;
                if (field != null) {
                    ReflectionUtils.makeAccessible(field);
                    Object information = ReflectionUtils.getField(field, advice);
                    return method -> Stream.of("isQueryMethod", "isCustomMethod")
                            .map(name -> ClassUtils.getMethod(field.getType(), name, Method.class))
                            .anyMatch(question ->
                                    Boolean.TRUE.equals(ReflectionUtils.invokeMethod(question, information, method)));
                }
            }
        }
        return method -> false;
    }
}
