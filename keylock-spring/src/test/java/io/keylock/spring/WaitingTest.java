package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.MapPropertySource;

class WaitingTest {
    @RegisterExtension
    final Application app = new Application();

    static class Jobs {
        @KeyLocked(type = "job", key = "#id")
        public String run(String id, Supplier<String> body) {
            return body.get();
        }

        @KeyLocked(type = "job", key = "#id", timeout = "${wait:20ms}")
        public void impatient(String id, Runnable body) {
            body.run();
        }

        @KeyLocked(type = "job", key = "#id", onBusy = OnBusy.SKIP)
        public void skip(String id, Runnable body) {
            body.run();
        }

        @KeyLocked(type = "job", keys = "#ids", onBusy = OnBusy.SKIP)
        public Optional<String> skipAll(List<String> ids) {
            return Optional.of("ran");
        }

        @KeyLocked(type = "job", key = "#id", onBusy = OnBusy.SKIP)
        public OptionalLong skipCount(String id) {
            return OptionalLong.of(1);
        }

        @KeyLocked(type = "job", key = "#id", onBusy = OnBusy.SKIP, timeout = "1m")
        public Optional<String> skipLate(String id) {
            return Optional.of("ran");
        }
    }

    private static void mustNotRun() {
        throw new AssertionError("The body ran without its lock");
    }

    @Test
    void waitsForAKeyThatCodeHoldsButNotForAnother() throws Exception {
        Jobs jobs = app.start(Jobs.class);
        app.holdElsewhere("job:1");

        Future<String> waiting = app.inBackground(() -> jobs.run("1", () -> "first"));
        app.awaitWaiter("job:1");
        assertThat(jobs.run("2", () -> "other")).isEqualTo("other");
        assertThat(waiting).isNotDone();
        app.releaseElsewhere();

        assertThat(waiting.get()).isEqualTo("first");
    }

    @Test
    void reentersItsOwnKey() {
        Jobs jobs = app.start(Jobs.class);

        assertThat(jobs.run("1", () -> jobs.skipAll(List.of("1")).orElseThrow()))
                .isEqualTo("ran");
    }

    @Test
    void failsWhenTheKeyStaysBusy() throws Exception {
        Jobs jobs = app.start(Jobs.class);
        app.holdElsewhere("job:1");

        assertThatThrownBy(() -> jobs.impatient("1", WaitingTest::mustNotRun))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("job:1");
    }

    @Test
    void skipsOnlyWhileAKeyIsBusy() throws Exception {
        Jobs jobs = app.start(Jobs.class);
        app.holdElsewhere("job:2");

        jobs.skip("2", WaitingTest::mustNotRun);
        assertThat(jobs.skipCount("2")).isEmpty();
        assertThat(jobs.skipAll(List.of("1", "2"))).isEmpty();
        assertThat(app.locks.isHeldByCurrentThread("job:1")).isFalse();

        app.releaseElsewhere();
        assertThat(jobs.skipCount("2")).hasValue(1);
        assertThat(jobs.skipAll(List.of("1", "2"))).hasValue("ran");
    }

    @Test
    void waitsBeforeSkippingWhenGivenATimeout() throws Exception {
        Jobs jobs = app.start(Jobs.class);
        app.holdElsewhere("job:1");

        Future<Optional<String>> waiting = app.inBackground(() -> jobs.skipLate("1"));
        app.awaitWaiter("job:1");
        app.releaseElsewhere();

        assertThat(waiting.get()).hasValue("ran");
    }

    @Test
    void doesNotTakeTheBodysOwnTimeoutForASkip() throws Exception {
        Jobs jobs = app.start(Jobs.class);
        app.holdElsewhere("job:inner");

        assertThatThrownBy(() -> jobs.skip("outer", () -> jobs.impatient("inner", WaitingTest::mustNotRun)))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("job:inner");
    }

    @Test
    void doesNotTakeAnUnavailableBackendForASkip() {
        Jobs jobs = app.start(Jobs.class);
        app.locks.close();

        assertThatThrownBy(() -> jobs.skip("1", WaitingTest::mustNotRun))
                .isInstanceOf(KeyLockUnavailableException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "2s, PT2S",
        "2S, PT2S",
        "500ms, PT0.5S",
        "500MS, PT0.5S",
        "PT2S, PT2S",
        "pt1.5s, PT1.5S",
        "' 2 s ', PT2S",
        "1m30s, PT90S",
        "1h, PT1H",
        "0, PT0S",
        "'', PT10S"
    })
    void readsTimeoutsAsPeopleWriteThem(String written, Duration meant) {
        setWait(written);
        List<Duration> waits = recordWaits();

        app.start(Jobs.class).impatient("1", () -> {});

        assertThat(waits).containsExactly(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"soon", "-1s", "-PT1S", "5", "2x", "1 5s", "99999999999999999999d"})
    void refusesABadTimeoutAtStartUp(String written) {
        setWait(written);

        assertThatThrownBy(() -> app.start(Jobs.class))
                .hasMessageContainingAll("Jobs.impatient(", "\"" + written + "\"", "2s, 500ms or PT2S");
    }

    @Test
    void defaultsToTheManagersTimeoutOrToZeroForASkip() {
        List<Duration> waits = recordWaits();
        Jobs jobs = app.start(Jobs.class);

        assertThat(jobs.run("1", () -> "ran")).isEqualTo("ran");
        jobs.skip("1", () -> {});

        assertThat(waits).containsExactly(app.locks.settings().waitTimeout(), Duration.ZERO);
    }

    static class TwoBackends {
        @KeyLocked(type = "job", manager = "other")
        public void named(Runnable body) {
            body.run();
        }

        @KeyLocked(type = "job")
        public void unnamed(Runnable body) {
            body.run();
        }
    }

    @Test
    void usesTheNamedManagerOrElseThePrimaryOne() {
        KeyLockManager other = new InMemoryKeyLockManager();
        KeyLockManager primary = new InMemoryKeyLockManager();
        app.context.registerBean("other", KeyLockManager.class, () -> other);
        app.context.registerBean("primary", KeyLockManager.class, () -> primary, bean -> bean.setPrimary(true));
        TwoBackends bean = app.start(TwoBackends.class);
        List<KeyLockManager> holding = new ArrayList<>();
        Runnable note = () -> List.of(other, primary, app.locks).stream()
                .filter(manager -> manager.isHeldByCurrentThread("job:"))
                .forEach(holding::add);

        bean.named(note);
        bean.unnamed(note);

        assertThat(holding).containsExactly(other, primary);
    }

    private void setWait(String written) {
        app.context
                .getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("test", Map.of("wait", written)));
    }

    /** Puts a primary manager in front of the real one, which notes each wait that it is asked for. */
    private List<Duration> recordWaits() {
        List<Duration> waits = new ArrayList<>();
        KeyLockManager recorder = (KeyLockManager) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {KeyLockManager.class},
                (Object proxy, Method method, Object[] arguments) -> {
                    if (arguments != null && arguments.length == 2 && arguments[1] instanceof Duration wait) {
                        waits.add(wait);
                    }
                    return method.invoke(app.locks, arguments);
                });
        app.context.registerBean("recorder", KeyLockManager.class, () -> recorder, bean -> bean.setPrimary(true));
        return waits;
    }
}
