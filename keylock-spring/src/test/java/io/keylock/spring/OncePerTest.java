package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.spring.micrometer.KeyLockMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OncePerTest {
    @RegisterExtension
    final Application app = new Application();

    static class Jobs {
        @KeyLocked(type = "job", oncePer = "${period:1 H}", retryFor = ArithmeticException.class, repeatable = true)
        public Optional<Integer> run(IntSupplier body) {
            return Optional.of(body.getAsInt());
        }
    }

    static class ManyKeys {
        @KeyLocked(type = "job", keys = "#ids", oncePer = "1h")
        public void run(List<String> ids) {}
    }

    static class NoEmptyResult {
        @KeyLocked(type = "job", oncePer = "1h")
        public int run() {
            return 1;
        }
    }

    static class CallsItself {
        @KeyLocked(type = "job")
        public void outer() {
            inner();
        }

        @KeyLocked(type = "job", oncePer = "1h")
        public void inner() {}
    }

    @Test
    void aSelfCallStopsTheStartEvenUnderTheSameKey() {
        assertThat(app.refusalOf(CallsItself.class)).hasMessageContaining("inner");
    }

    @Test
    void runsOnceAndCountsTheSkips() {
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        app.usePrimary(new InMemoryKeyLockManager(
                KeyLockSettings.builder().listener(new KeyLockMetrics(meters)).build()));
        Jobs jobs = app.start(Jobs.class);
        assertThat(jobs.run(() -> 1)).contains(1);
        assertThat(jobs.run(() -> 2)).isEmpty();
        assertThat(meters.get("keylock.skips").tag("type", "job").counter().count())
                .isOne();
    }

    @Test
    void aRetryIsNotSkippedAndAFailedRunCounts() {
        Jobs jobs = app.start(Jobs.class);
        AtomicInteger attempts = new AtomicInteger();
        assertThatThrownBy(() -> jobs.run(() -> {
                    attempts.incrementAndGet();
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(attempts).hasValue(3);
        assertThat(jobs.run(() -> 1)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "5", "-1s", "often"})
    void aBadPeriodStopsTheStart(String period) {
        app.property("period", period);
        assertThat(app.refusalOf(Jobs.class)).hasMessageContaining("has oncePer");
    }

    @ParameterizedTest
    @ValueSource(classes = {ManyKeys.class, NoEmptyResult.class})
    void aMethodThatCannotBeSkippedOnOneKeyStopsTheStart(Class<?> bean) {
        assertThat(app.refusalOf(bean)).hasMessageContaining("has oncePer");
    }

    @Test
    void aManagerWithoutPeriodsStopsTheStart() {
        app.useManagerWithoutSpecs();
        assertThat(app.refusalOf(Jobs.class)).hasMessageContaining("does not support oncePer");
    }
}
