package io.keylock.spring.advice;

import io.keylock.spring.EnableKeyLocking;
import io.keylock.spring.idempotent.IdempotentMethods;
import io.keylock.spring.method.LockedMethods;
import io.keylock.spring.selfcall.SelfCallCheck;
import io.keylock.spring.weaving.WovenBeans;
import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/**
 * The beans behind {@link EnableKeyLocking}. Spring imports a class once, however often it is asked for, so the advice
 * is never doubled. They are made before the application's beans and must depend on none of them.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class KeyLockingBeans {

    private KeyLockingBeans() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockedMethods keyLockedMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        return new LockedMethods(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static KeyLockedAdvisor keyLockedAdvisor(ConfigurableListableBeanFactory beans, LockedMethods methods) {
        return new KeyLockedAdvisor(beans, methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static IdempotentMethods keyLockIdempotentMethods(ConfigurableListableBeanFactory beans, Environment environment) {
        return new IdempotentMethods(beans, environment);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static IdempotentAdvisor keyLockIdempotentAdvisor(IdempotentMethods methods) {
        return new IdempotentAdvisor(methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AllMethods keyLockAllMethods(LockedMethods locked, IdempotentMethods idempotent) {
        return new AllMethods(List.of(locked, idempotent));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static StartUpCheck keyLockedStartUpCheck(
            ConfigurableListableBeanFactory beans, AllMethods methods, Environment environment) {
        return new StartUpCheck(beans, methods, new SelfCallCheck(methods.kinds(), environment));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static EarlyBeans keyLockedEarlyBeans() {
        return new EarlyBeans();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CircularBeans keyLockedCircularBeans(ConfigurableListableBeanFactory beans, AllMethods methods) {
        return new CircularBeans(beans, methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AdviceOrder keyLockedAdviceOrder(LockedMethods methods) {
        return new AdviceOrder(methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static AdviceCheck keyLockedAdviceCheck(
            ConfigurableListableBeanFactory beans, AllMethods methods, EarlyBeans early) {
        return new AdviceCheck(beans, methods, early);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static WovenBeans keyLockedWovenBeans(LockedMethods methods) {
        return new WovenBeans(methods);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static TransactionListening keyLockTransactionListening(ConfigurableListableBeanFactory beans) {
        return new TransactionListening(beans);
    }
}
