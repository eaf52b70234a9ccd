package io.keylock.spring.advice;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;

/**
 * Shows post-processors the proxy of a locked bean that is self-injected or in a circular reference.
 *
 * <p>Spring proxies such a bean early, for those that refer to it, and then hands the bare object to the remaining
 * post-processors. One that keeps it, as {@code @Scheduled}'s and a message listener's do, would call it with no lock.
 * So the proxy stands in from the proxy creator on. Spring wants the bare object back at the end.
 */
final class CircularBeans implements SmartInstantiationAwareBeanPostProcessor, Ordered {
    /** Straight after the proxy creator. */
    static final int ORDER = HIGHEST_PRECEDENCE + 1;

    private final ConfigurableListableBeanFactory beans;
    private final AllMethods methods;
    private final Set<String> proxiedEarly = ConcurrentHashMap.newKeySet();
    private final Map<String, StandIn> standIns = new ConcurrentHashMap<>();
    private final BeanPostProcessor last = new GivingBack();

    CircularBeans(ConfigurableListableBeanFactory beans, AllMethods methods) {
        this.beans = beans;
        this.methods = methods;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        if (bean instanceof Advised && !methods.behind(bean).isEmpty()) {
            proxiedEarly.add(name);
            // No order value gets behind Spring's own post-processors. Adding one, even again, does.
            beans.addBeanPostProcessor(last);
        }
        return bean;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Object postProcessAfterInitialization(Object bean, String name) {
        Object proxy = proxiedEarly.remove(name) ? beans.getSingleton(name) : null;
        for (Object layer = proxy; proxy != null && layer != null; layer = AopProxyUtils.getSingletonTarget(layer)) {
            if (layer == bean) {
                standIns.put(name, new StandIn(proxy, bean));
                return proxy;
            }
        }
        return bean;
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    private record StandIn(Object proxy, Object bare) {}

    private final class GivingBack implements BeanPostProcessor {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public Object postProcessAfterInitialization(Object bean, String name) {
            StandIn standIn = standIns.remove(name);
            return standIn != null && standIn.proxy() == bean ? standIn.bare() : bean;
        }
    }
}
