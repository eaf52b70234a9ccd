package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a manager of the application's own inherits. */
class KeyLockManagerTest {
    private final KeyLockManager real = new InMemoryKeyLockManager();
    private final KeyLockManager wrapper = (KeyLockManager) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {KeyLockManager.class},
            (proxy, method, arguments) -> method.isDefault()
                    ? InvocationHandler.invokeDefault(proxy, method, arguments)
                    : method.invoke(real, arguments));

    @Test
    void closingWithGraceWaitsForHolders() {
        KeyLock held = wrapper.acquire("order:1", Duration.ZERO);
        CompletableFuture<Boolean> patient = CompletableFuture.supplyAsync(
                () -> wrapper.close(Duration.ofMinutes(1)), task -> new Thread(task).start());

        assertThat(wrapper.close(Duration.ofMillis(200))).isFalse();
        held.close();

        assertThat(patient.join()).isTrue();
    }
}
