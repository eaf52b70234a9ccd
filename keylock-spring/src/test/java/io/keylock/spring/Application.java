package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.keylock.HeldKey;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** A plain Spring application for one test, which must leave no key held. */
final class Application implements AfterEachCallback {
    final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    final KeyLockManager locks = new InMemoryKeyLockManager();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ExecutorService rival = Executors.newSingleThreadExecutor();
    private final List<KeyLock> heldByRival = new ArrayList<>();

    @EnableKeyLocking
    static class Locking {}

    /** Starts with {@link #locks} as the bean "locks", and returns the bean of the first class. */
    <T> T start(Class<T> bean, Class<?>... more) {
        startWith(more, bean);
        return context.getBean(bean);
    }

    void startWith(Class<?>[] classes, Class<?>... more) {
        context.registerBean("locks", KeyLockManager.class, () -> locks);
        context.register(Locking.class);
        List.of(classes).forEach(context::register);
        List.of(more).forEach(context::register);
        context.refresh();
    }

    KeyLockSetupException refusalOf(Class<?>... classes) {
        Throwable failure = catchThrowable(() -> startWith(classes));
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof KeyLockSetupException refusal) {
                return refusal;
            }
        }
        throw new AssertionError("Start-up was not refused by KeyLock", failure);
    }

    void usePrimary(KeyLockManager manager) {
        context.registerBean("primary", KeyLockManager.class, () -> manager, bean -> bean.setPrimary(true));
    }

    /** One that implements only the interface's abstract methods. */
    void useManagerWithoutSpecs() {
        usePrimary((KeyLockManager) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {KeyLockManager.class},
                (proxy, method, arguments) -> method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : method.invoke(locks, arguments)));
    }

    void selfCalls(String value) {
        property("keylock.self-calls", value);
    }

    void property(String name, String value) {
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource(name, Map.of(name, value)));
    }

    <T> Future<T> inBackground(Callable<T> work) {
        return threads.submit(work);
    }

    void holdElsewhere(String key) throws Exception {
        heldByRival.add(rival.submit(() -> locks.acquire(key, Duration.ZERO)).get());
    }

    void releaseElsewhere() throws Exception {
        rival.submit(() -> heldByRival.forEach(KeyLock::close)).get();
        heldByRival.clear();
    }

    void awaitWaiter(String key) {
        await().pollInterval(Duration.ofMillis(5))
                .until(() ->
                        locks.heldKeys().stream().anyMatch(held -> held.key().equals(key) && held.waiters() > 0));
    }

    static List<String> heldByThisThread(KeyLockManager locks) {
        return locks.heldKeys().stream()
                .filter(held -> held.holder().equals(Thread.currentThread()))
                .map(HeldKey::key)
                .sorted()
                .toList();
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        releaseElsewhere();
        List<HeldKey> left = locks.heldKeys();
        rival.shutdownNow();
        threads.shutdownNow();
        context.close();
        assertThat(left).isEmpty();
    }
}
