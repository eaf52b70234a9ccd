package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockListener;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import io.keylock.LockSpec;
import io.keylock.spring.KeyLocked;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationPredicate;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.CannotAcquireLockException;

class ObservabilityTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    KeyLockAutoConfiguration.class,
                    MetricsAutoConfiguration.class,
                    CompositeMeterRegistryAutoConfiguration.class,
                    SimpleMetricsExportAutoConfiguration.class,
                    ObservationAutoConfiguration.class))
            .withPropertyValues("keylock.backend=memory");

    static class Orders {
        @KeyLocked(type = "order", key = "#id", repeatable = true)
        public void deadlock(String id) {
            throw new CannotAcquireLockException("deadlock");
        }
    }

    @Test
    void metersFollowHoldersWaitersAndOutcomes() {
        runner.run(context -> {
            KeyLockManager locks = context.getBean(KeyLockManager.class);
            MeterRegistry meters = context.getBean(MeterRegistry.class);

            locks.run("order:secret", () -> {
                        assertThat(CompletableFuture.supplyAsync(
                                                () -> locks.tryAcquire("order:secret", Duration.ofMillis(20)))
                                        .join())
                                .isEmpty();
                        CompletableFuture<Void> waiter =
                                CompletableFuture.runAsync(() -> locks.run("order:secret", () -> {}));
                        await().until(() ->
                                meters.get("keylock.waiters").gauge().value() == 1);
                        assertThat(meters.get("keylock.holders").gauge().value())
                                .isOne();
                        return waiter;
                    })
                    .join();

            assertThat(meters.get("keylock.holders").gauge().value()).isZero();
            assertThat(meters.get("keylock.waiters").gauge().value()).isZero();
            assertThat(requests(meters, "acquired")).isEqualTo(2);
            assertThat(requests(meters, "busy")).isOne();
            assertThat(requests(meters, "timeout")).isZero();
            assertThat(meters.get("keylock.wait").timer().count()).isEqualTo(3);
            assertThat(meters.get("keylock.hold").timer().totalTime(TimeUnit.MILLISECONDS))
                    .isGreaterThan(20);
            assertThat(meters.getMeters().stream()
                            .map(meter -> meter.getId().getName())
                            .filter(name -> name.startsWith("keylock"))
                            .distinct())
                    .containsExactlyInAnyOrder(
                            "keylock.wait",
                            "keylock.hold",
                            "keylock.requests",
                            "keylock.losses",
                            "keylock.retries",
                            "keylock.skips",
                            "keylock.holders",
                            "keylock.waiters");
        });
    }

    @Test
    void metersObservationsAndTheEndpointTellTheModesApart() {
        runner.run(context -> {
            KeyLockManager locks = context.getBean(KeyLockManager.class);
            MeterRegistry meters = context.getBean(MeterRegistry.class);
            List<String> observed = new CopyOnWriteArrayList<>();
            context.getBean(ObservationRegistry.class).observationConfig().observationFilter(span -> {
                observed.add(span.getLowCardinalityKeyValue("mode").getValue());
                return span;
            });
            KeyLocksEndpoint endpoint = new KeyLocksEndpoint(context);
            LockSpec reader = LockSpec.of("order:1").shared();

            locks.run("order:1", () -> {});
            locks.call(LockSpec.of("order:1").permits(3), () -> 1);
            List<KeyLocksEndpoint.Key> listed = locks.call(
                    reader,
                    () -> CompletableFuture.supplyAsync(() -> locks.call(reader, () -> {
                                assertThat(meters.get("keylock.holders")
                                                .tag("mode", "shared")
                                                .gauge()
                                                .value())
                                        .isEqualTo(2);
                                return endpoint.keyLocks()
                                        .managers()
                                        .get("keyLockManager")
                                        .keys();
                            }))
                            .join());

            assertThat(listed).extracting(KeyLocksEndpoint.Key::mode).containsExactly("shared", "shared");
            assertThat(listed).extracting(KeyLocksEndpoint.Key::holderId).doesNotHaveDuplicates();
            assertThat(observed).containsOnly("exclusive", "permits", "shared");
            assertThat(meters.get("keylock.hold").timers())
                    .extracting(timer -> timer.getId().getTag("mode") + "=" + timer.count())
                    .containsExactlyInAnyOrder("exclusive=1", "permits=1", "shared=2");
            assertThat(meters.getMeters().stream()
                            .map(meter -> Map.entry(
                                    meter.getId().getName(),
                                    meter.getId().getTags().stream()
                                            .map(Tag::getKey)
                                            .toList()))
                            .filter(shape -> shape.getKey().startsWith("keylock"))
                            .distinct()
                            .map(Map.Entry::getKey))
                    .as("Prometheus takes one set of tags for a name")
                    .doesNotHaveDuplicates();
            assertThat(listed).noneMatch(KeyLocksEndpoint.Key::async);
            assertThat(locks.callAsync(
                                    reader,
                                    lock -> CompletableFuture.completedFuture(endpoint.keyLocks()
                                            .managers()
                                            .get("keyLockManager")
                                            .keys()))
                            .join())
                    .singleElement()
                    .matches(KeyLocksEndpoint.Key::async);
        });
    }

    @Test
    void retriesAreCounted() {
        runner.withBean(Orders.class).run(context -> {
            assertThatThrownBy(() -> context.getBean(Orders.class).deadlock("1"))
                    .isInstanceOf(CannotAcquireLockException.class);

            assertThat(context.getBean(MeterRegistry.class)
                            .get("keylock.retries")
                            .tags("backend", "memory", "type", "order")
                            .counter()
                            .count())
                    .isEqualTo(2);
        });
    }

    @Test
    void typesPastTheCapShareOneTag() {
        runner.withPropertyValues("keylock.metrics.max-types=2").run(context -> {
            for (int i = 0; i < 50; i++) {
                context.getBean(KeyLockManager.class).run(i % 25 + ":x", () -> {});
            }

            assertThat(context.getBean(MeterRegistry.class).get("keylock.hold").timers())
                    .extracting(timer -> timer.getId().getTag("type") + "=" + timer.count())
                    .containsExactlyInAnyOrder("0=2", "1=2", "other=46");
        });
    }

    @Test
    void theWaitAndTheHoldAreSpansOfTheCurrentTrace() {
        List<Observation.Context> spans = new CopyOnWriteArrayList<>();
        ObservationHandler<Observation.Context> tracer = new ObservationHandler<>() {
            @Override
            public void onStop(Observation.Context context) {
                spans.add(context);
            }

            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }
        };
        runner.withBean(ObservationHandler.class, () -> tracer).run(context -> {
            Observation request = Observation.createNotStarted("request", context.getBean(ObservationRegistry.class));
            request.observe(() -> context.getBean(KeyLockManager.class).run("order:secret", () -> {}));

            assertThat(spans.subList(0, 2))
                    .allSatisfy(span -> {
                        assertThat(span.getParentObservation()).isSameAs(request);
                        assertThat(span.toString()).doesNotContain("secret");
                    })
                    .extracting(span -> span.getContextualName() + ": "
                            + span.getLowCardinalityKeyValue("outcome").getValue())
                    .containsExactly("keylock wait for order: acquired", "keylock hold order: released");
        });
    }

    @Test
    void theEndpointExistsOnlyWhenExposedAndMasksKeys() {
        runner.run(context -> assertThat(context).doesNotHaveBean(KeyLocksEndpoint.class));
        runner.withPropertyValues("management.endpoints.web.exposure.include=keylocks", "keylock.mask-keys=TRUE")
                .run(context -> {
                    KeyLocksEndpoint.Manager seen = context.getBean(KeyLockManager.class)
                            .run("user:secret", context.getBean(KeyLocksEndpoint.class)::keyLocks)
                            .managers()
                            .get("keyLockManager");

                    assertThat(seen.backend()).isEqualTo("memory");
                    assertThat(seen.keys()).singleElement().satisfies(key -> {
                        assertThat(key.key()).matches("user:#[0-9a-f]{10}");
                        assertThat(key.holder())
                                .isEqualTo(Thread.currentThread().getName());
                    });
                });
    }

    static class NeedTheManager {
        @Bean
        MeterFilter backendTag(KeyLockManager locks) {
            return MeterFilter.commonTags(Tags.of("locks", locks.backendName()));
        }

        @Bean
        MeterBinder heldKeys(KeyLockManager locks) {
            return meters ->
                    Gauge.builder("held", () -> locks.heldKeys().size()).register(meters);
        }

        @Bean
        ObservationPredicate notUnderMaintenance(KeyLockManager locks) {
            return (name, context) -> !locks.isHeldByCurrentThread("maintenance:");
        }
    }

    @Test
    void whatTheRegistriesAreMadeOfMayDependOnTheManager() {
        runner.withUserConfiguration(NeedTheManager.class).run(context -> {
            MeterRegistry meters = context.getBean(MeterRegistry.class);

            context.getBean(KeyLockManager.class)
                    .run(
                            "order:1",
                            () -> assertThat(meters.get("held").gauge().value()).isOne());

            assertThat(meters.get("keylock.hold").tag("locks", "memory").timer().count())
                    .isOne();
        });
    }

    @Test
    void aManagerThatWouldShowKeysDespiteTheSettingStopsTheStart() {
        runner.withPropertyValues("keylock.mask-keys=true")
                .withBean("own", KeyLockManager.class, InMemoryKeyLockManager::new)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .isInstanceOf(KeyLockSetupException.class)
                        .hasMessageContainingAll("keylock.mask-keys", "'own'", "KeyLockSettings"));
    }

    static class Callers {
        @KeyLocked(type = "caller", key = "#phone.substring(#phone)")
        public void converted(String phone) {}
    }

    @Test
    void aFailedKeyExpressionQuotesItsArgumentOnlyIfKeysAreShown() {
        runner.withBean(Callers.class)
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(Callers.class).converted("secret"))
                        .hasStackTraceContaining("secret"));
        runner.withBean(Callers.class)
                .withPropertyValues("keylock.mask-keys=true")
                .run(context -> {
                    Callers callers = context.getBean(Callers.class);
                    assertThatThrownBy(() -> callers.converted("secret"))
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasNoCause()
                            .hasMessageNotContaining("secret")
                            .hasMessageContainingAll("converted(String)", "NumberFormatException", "keylock.mask-keys");
                });
    }

    @Test
    void aListenerBeanReachesTheManagerThroughAProvider() {
        runner.withBean(AsksTheManager.class).run(context -> {
            context.getBean(KeyLockManager.class).run("order:1", () -> {});

            assertThat(context.getBean(AsksTheManager.class).heldOnAcquiring).containsExactly(true);
        });
    }

    static class AsksTheManager implements KeyLockListener {
        final List<Boolean> heldOnAcquiring = new CopyOnWriteArrayList<>();
        private final ObjectProvider<KeyLockManager> locks;

        AsksTheManager(ObjectProvider<KeyLockManager> locks) {
            this.locks = locks;
        }

        @Override
        public Request requested(String backend, String key) {
            return new Request() {
                @Override
                public void acquired(Duration waited) {
                    heldOnAcquiring.add(locks.getObject().isHeldByCurrentThread(key));
                }
            };
        }
    }

    static class Misspelt {
        @KeyLocked(type = "order", key = "#idd")
        public void reserve(String id) {}
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aRefusedStartIsPrintedAsADescriptionAndAnAction(CapturedOutput output) {
        assertThatThrownBy(() -> new SpringApplication(KeyLockAutoConfiguration.class, Misspelt.class)
                        .run("--keylock.backend=memory"))
                .isInstanceOf(RuntimeException.class);
        assertThat(output.getAll())
                .containsSubsequence(
                        "FAILED TO START", "Description:", "unknown variable #idd", "Action:", "Use one of #id");

        assertThatThrownBy(() -> new SpringApplication(KeyLockAutoConfiguration.class).run("--keylock.backend=mysql"))
                .isInstanceOf(RuntimeException.class);
        assertThat(output.getAll()).containsSubsequence("needs a DataSource bean", "Action:", "Add a pool");

        assertThatThrownBy(() -> new SpringApplication(KeyLockAutoConfiguration.class).run())
                .isInstanceOf(RuntimeException.class);
        assertThat(output.getAll()).containsSubsequence("several KeyLock backends", "Action:", "Set keylock.backend");

        assertThatThrownBy(() -> new SpringApplication(KeyLockAutoConfiguration.class)
                        .run("--keylock.backend=memory", "--keylock.long-hold-threshold=-1s"))
                .isInstanceOf(RuntimeException.class);
        assertThat(output.getAll()).containsSubsequence("keylock.long-hold-threshold", "Give a time", "Action:");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aWrongDataSourceNameIsExplainedHoweverItsPropertyIsSpelt(CapturedOutput output) {
        assertThatThrownBy(() -> new SpringApplication(KeyLockAutoConfiguration.class)
                        .run("--keylock.backend=mysql", "--keylock.mysql.dataSource=odrers"))
                .isInstanceOf(RuntimeException.class);

        assertThat(output.getAll())
                .containsSubsequence("FAILED TO START", "odrers", "Action:", "keylock.mysql.data-source");
    }

    private static double requests(MeterRegistry meters, String outcome) {
        return meters.get("keylock.requests")
                .tags("backend", "memory", "type", "order", "outcome", outcome)
                .counter()
                .count();
    }
}
