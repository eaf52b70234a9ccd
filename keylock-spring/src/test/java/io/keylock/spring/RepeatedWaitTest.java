package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.dao.CannotAcquireLockException;

/** A method that asks for no retry repeats its wait after a deadlock, and never its body. */
class RepeatedWaitTest {
    private final AtomicInteger waits = new AtomicInteger();
    private final AtomicInteger bodies = new AtomicInteger();
    private int failingWaits;

    @AutoClose
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    @EnableKeyLocking
    static class Locking {}

    static class Orders {
        @KeyLocked(type = "order")
        public void run(Runnable body) {
            body.run();
        }
    }

    @BeforeEach
    void start() {
        ProxyFactory manager = new ProxyFactory(KeyLockManager.class, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("acquire") && waits.incrementAndGet() <= failingWaits) {
                throw deadlock("wait " + waits);
            }
            return call.proceed();
        });
        manager.setTarget(new InMemoryKeyLockManager());
        context.registerBean(KeyLockManager.class, () -> (KeyLockManager) manager.getProxy());
        context.register(Locking.class, Orders.class);
        context.refresh();
    }

    @Test
    void theThirdWaitMaySucceed() {
        failingWaits = 2;

        context.getBean(Orders.class).run(bodies::incrementAndGet);

        assertThat(waits).hasValue(3);
        assertThat(bodies).hasValue(1);
    }

    @Test
    void theThirdFailureComesOutWithTheFirst() {
        failingWaits = 3;

        assertThatThrownBy(() -> context.getBean(Orders.class).run(bodies::incrementAndGet))
                .hasMessage("wait 3")
                .hasSuppressedException(deadlock("wait 1"));
        assertThat(bodies).hasValue(0);
    }

    @Test
    void aBodyThatHasStartedIsNotRepeated() {
        assertThatThrownBy(() -> context.getBean(Orders.class).run(() -> {
                    throw deadlock("body " + bodies.incrementAndGet());
                }))
                .hasMessage("body 1");
        assertThat(waits).hasValue(1);
    }

    private static RuntimeException deadlock(String message) {
        return new CannotAcquireLockException(message);
    }
}
