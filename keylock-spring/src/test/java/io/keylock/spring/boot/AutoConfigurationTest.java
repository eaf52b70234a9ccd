package io.keylock.spring.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keylock.EarlierReads;
import io.keylock.ExclusiveSection;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.KeyLockUnavailableException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.KeyLockTransactionListener;
import io.keylock.spring.EnableKeyLocking;
import io.keylock.spring.KeyLocked;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@ExtendWith(OutputCaptureExtension.class)
class AutoConfigurationTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class))
            .withPropertyValues("keylock.backend=memory")
            .withBean(Orders.class);

    private final ApplicationContextRunner withDatabase = runner.withConfiguration(AutoConfigurations.of(
            DataSourceAutoConfiguration.class, DataSourceTransactionManagerAutoConfiguration.class));

    static class Orders {
        @KeyLocked(type = "order", key = "#id")
        public boolean run(String id, Supplier<Boolean> body) {
            return body.get();
        }
    }

    @EnableAutoConfiguration(
            exclude = HibernateJpaAutoConfiguration.class,
            excludeName = "org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration")
    static class BootApplication {}

    @EnableKeyLocking
    static class AlsoEnabled {}

    static class Direct implements ExclusiveSection, TransactionSection {
        @Override
        public <T> T run(String key, Supplier<T> body) {
            return body.get();
        }

        @Override
        public <T> T run(Supplier<T> body) {
            return body.get();
        }
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void needsOnlyTheDependencyAndSaysHowFarLocksReach(boolean lazy, CapturedOutput output) {
        int before = output.length();
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(BootApplication.class, Orders.class)
                .web(WebApplicationType.NONE)
                .properties("keylock.backend=memory")
                .lazyInitialization(lazy)
                .run()) {
            assertLocksWith(context, context.getBean(KeyLockManager.class));
            assertThat(output.toString().substring(before))
                    .containsOnlyOnce("the memory backend: its locks hold within this JVM only");
        }
    }

    @Test
    void startsWithNoDatabaseAndCoresDefaults() {
        runner.run(context -> {
            KeyLockManager locks = context.getBean(KeyLockManager.class);
            assertLocksWith(context, locks);
            assertThat(context).doesNotHaveBean(TransactionSection.class);
            assertThat(context.getBean(ExclusiveSection.class)).isSameAs(locks);
            assertThat(locks.settings()).usingRecursiveComparison().isEqualTo(KeyLockSettings.defaults());
        });
    }

    @Test
    void bindsPropertiesInAnyLetterCase() {
        runner.withPropertyValues("keylock.backend=Memory", "keylock.wait-timeout=2S", "keylock.earlier-reads=Reject")
                .run(context -> {
                    KeyLockSettings settings =
                            context.getBean(KeyLockManager.class).settings();
                    assertThat(settings.waitTimeout()).hasSeconds(2);
                    assertThat(settings.earlierReads()).isEqualTo(EarlierReads.REJECT);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "keylock.backend, zookeeper, 'Choose from [memory, mysql'",
        "keylock.mysql.namespace, '', Remove it",
        "keylock.mysql.waiting-connections, -1, zero or more",
        "keylock.postgresql.namespace, '', Remove it",
        "keylock.postgresql.lease, 5, with its unit",
        "keylock.postgresql.waiting-connections, -1, zero or more",
        "keylock.redis.namespace, '', Remove it",
        "keylock.redis.lease, 0, positive time",
        "keylock.redis.replicas, -1, zero or more",
        "keylock.redis.replica-timeout, -1s, positive time",
        "keylock.wait-timeout, -1s, zero or more",
        "keylock.shutdown-timeout, -1s, zero or more",
        "keylock.wait-timeout, soon, not a valid duration",
        "keylock.earlier-reads, never, EarlierReads"
    })
    void refusesABadProperty(String name, String value, String explanation) {
        runner.withPropertyValues(name + "=" + value)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining(name)
                        .hasStackTraceContaining(explanation));
    }

    @Test
    void describesEveryPropertyToIdes() throws IOException {
        String metadata =
                new ClassPathResource("META-INF/spring-configuration-metadata.json").getContentAsString(UTF_8);

        assertThat(metadata)
                .contains(
                        "keylock.backend", "keylock.wait-timeout", "keylock.earlier-reads", "keylock.shutdown-timeout")
                .contains("keylock.mysql.namespace", "keylock.mysql.waiting-connections", "keylock.mysql.data-source")
                .contains("keylock.postgresql.pooler", "keylock.postgresql.lease", "\"value\": \"postgresql\"")
                .contains("keylock.redis.namespace", "keylock.redis.lease", "keylock.redis.replicas")
                .contains("keylock.redis.replica-timeout", "How many replicas", "\"value\": \"redis\"")
                .contains("How many connections", "\"value\": \"mysql\"")
                .contains("How long shutdown waits", "\"defaultValue\": \"10s\"", "\"value\": \"memory\"");
    }

    @Test
    void providesATransactionSectionForBootsTransactionManager() {
        withDatabase.run(context -> assertThat(context.getBean(TransactionSection.class)
                        .run(TransactionSynchronizationManager::isActualTransactionActive))
                .isTrue());
    }

    @Test
    void listensToEveryTransactionManagerButChoosesNoneOfSeveral() {
        JdbcTransactionManager first = new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        JdbcTransactionManager second = new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));

        runner.withBean("first", JdbcTransactionManager.class, () -> first)
                .withInitializer(context -> context.getBeanFactory().registerSingleton("second", second))
                .run(context -> {
                    assertThat(context).doesNotHaveBean(TransactionSection.class);
                    assertThat(List.of(first, second))
                            .allSatisfy(manager -> assertThat(manager.getTransactionExecutionListeners())
                                    .singleElement()
                                    .isInstanceOf(KeyLockTransactionListener.class));
                });
    }

    @Test
    void backsOffForTheApplicationsManager() {
        KeyLockManager own = new InMemoryKeyLockManager();

        runner.withBean("own", KeyLockManager.class, () -> own).run(context -> {
            assertThat(context).hasSingleBean(KeyLockManager.class);
            assertLocksWith(context, own);
        });
    }

    @Test
    void backsOffForTheApplicationsSections() {
        withDatabase.withBean(Direct.class).run(context -> {
            assertThat(context.getBean(ExclusiveSection.class)).isInstanceOf(Direct.class);
            assertThat(context.getBean(TransactionSection.class)).isInstanceOf(Direct.class);
            assertLocksWith(context, context.getBean(KeyLockManager.class));
        });
    }

    @Test
    void advisesOnceWhenAlsoEnabledByHand() {
        runner.withUserConfiguration(AlsoEnabled.class).run(context -> {
            assertThat(((Advised) context.getBean(Orders.class)).getAdvisors()).hasSize(1);
            assertLocksWith(context, context.getBean(KeyLockManager.class));
        });
    }

    @Test
    void letsHoldersFinishBeforeAnyBeanIsDestroyed() {
        List<String> events = new CopyOnWriteArrayList<>();

        runner.withBean("pool", DisposableBean.class, () -> () -> events.add("pool closed"))
                .run(context -> {
                    KeyLockManager locks = context.getBean(KeyLockManager.class);
                    Thread closer = new Thread(context::close);

                    context.getBean(Orders.class).run("1", () -> {
                        closer.start();
                        await().until(() -> refusesNewcomers(locks));
                        return events.add("holder finished");
                    });
                    closer.join();

                    assertThat(events).containsExactly("holder finished", "pool closed");
                });
    }

    @Test
    void stopsWaitingForAHolderAfterTheShutdownTimeout(CapturedOutput output) {
        runner.withPropertyValues("keylock.shutdown-timeout=20ms").run(context -> {
            context.getBean(Orders.class).run("slow", () -> {
                CompletableFuture.runAsync(context::close).join();
                return true;
            });

            assertThat(output).contains("raise keylock.shutdown-timeout", "order:slow");
        });
    }

    @Test
    void keepsLockingAfterAStopAndStart() {
        runner.run(context -> {
            context.stop();
            context.start();

            assertLocksWith(context, context.getBean(KeyLockManager.class));
        });
    }

    @Test
    void leavesOpenAManagerThatTheContextDoesNotOwn() {
        try (KeyLockManager shared = new InMemoryKeyLockManager()) {
            runner.withBean("shared", KeyLockManager.class, () -> shared, bean -> bean.setDestroyMethodName(""))
                    .run(context -> assertLocksWith(context, shared));

            assertThat(refusesNewcomers(shared)).isFalse();
        }
    }

    private static boolean refusesNewcomers(KeyLockManager locks) {
        try {
            locks.acquire("newcomer", Duration.ZERO).close();
            return false;
        } catch (KeyLockUnavailableException closed) {
            return true;
        }
    }

    private static void assertLocksWith(ConfigurableApplicationContext context, KeyLockManager locks) {
        assertThat(context.getBean(Orders.class).run("1", () -> locks.isHeldByCurrentThread("order:1")))
                .isTrue();
    }
}
