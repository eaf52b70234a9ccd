package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockUnavailableException;
import io.keylock.spring.KeyLocked;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.JdbcTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A Boot application on the redis backend: whose client it uses, its transactions and its shutdown. */
class RedisIT {
    private static final RedisServer SERVER = RedisServer.shared();
    private static final Executor NEW_THREAD = work -> new Thread(work).start();

    private final String namespace = UUID.randomUUID().toString();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class))
            .withClassLoader(new FilteredClassLoader("io.keylock.mysql", "io.keylock.postgresql"))
            .withPropertyValues(
                    "keylock.redis.namespace=" + namespace,
                    "spring.data.redis.url=" + SERVER.address(),
                    "spring.data.redis.client-name=" + namespace);

    @AutoConfiguration(after = KeyLockAutoConfiguration.class)
    static class LateStarter {
        @Bean(destroyMethod = "shutdown")
        RedissonClient redisson() {
            return client(0);
        }
    }

    static class Orders {
        @KeyLocked(type = "order", key = "#id")
        @Transactional
        public void change(int id, Runnable change) {
            change.run();
        }
    }

    @Test
    void rollsBackWhenTheKeyIsDeletedUnderTheMethod() {
        runner.withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        JdbcTemplateAutoConfiguration.class,
                        TransactionAutoConfiguration.class))
                .withClassLoader(getClass().getClassLoader())
                .withPropertyValues("keylock.backend=redis")
                .withBean(Orders.class)
                .run(context -> {
                    JdbcTemplate sql = context.getBean(JdbcTemplate.class);
                    Orders orders = context.getBean(Orders.class);
                    sql.execute("CREATE TABLE orders (id INT)");

                    assertThatThrownBy(() -> orders.change(1, () -> {
                                sql.update("INSERT INTO orders VALUES (1)");
                                assertThat(SERVER.command("DEL", keyInRedis())).isEqualTo("1");
                            }))
                            .isInstanceOf(KeyLockLostException.class);
                    orders.change(1, () -> sql.update("INSERT INTO orders VALUES (2)"));

                    assertThat(sql.queryForList("SELECT id FROM orders", Integer.class))
                            .containsExactly(2);
                });
    }

    @Test
    void appliesTheLease() {
        runner.withPropertyValues("keylock.redis.lease=PT10M").run(context -> {
            String left = context.getBean(KeyLockManager.class).run("k", () -> SERVER.command("TTL", keyInRedis()));

            assertThat(Integer.parseInt(left)).isBetween(500, 700);
        });
    }

    @Test
    void leavesNoClientBehindWhenTheBackendRefusesASetting() {
        runner.withPropertyValues("keylock.redis.lease=30")
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll("keylock.redis", "A lease lasts"));

        await().until(() -> !hasOwnClient());
    }

    @Test
    void usesThePrimaryClientAndNeverClosesOne() {
        RedissonClient cache = client(1);
        RedissonClient locks = client(0);
        try {
            ApplicationContextRunner withCache =
                    runner.withBean("cache", RedissonClient.class, () -> cache, bean -> bean.setDestroyMethodName(""));
            withCache
                    .withBean("locks", RedissonClient.class, () -> locks, bean -> bean.setDestroyMethodName(""))
                    .run(context ->
                            assertThat(context).getFailure().hasMessageContainingAll("[cache, locks]", "@Primary"));

            withCache
                    .withBean("locks", RedissonClient.class, () -> locks, bean -> {
                        bean.setDestroyMethodName("");
                        bean.setPrimary(true);
                    })
                    .run(context -> {
                        assertThat(context.getBean(KeyLockManager.class).run("k", this::keyInRedis))
                                .isNotEmpty();
                        assertThat(hasOwnClient()).isFalse();
                    });

            assertThat(locks.isShuttingDown()).isFalse();
        } finally {
            cache.shutdown();
            locks.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void letsAHolderFinishBeforeTheClientStops(boolean applicationsClient) {
        (applicationsClient ? runner.withConfiguration(AutoConfigurations.of(LateStarter.class)) : runner)
                .run(context -> {
                    KeyLockManager locks = context.getBean(KeyLockManager.class);
                    assertThat(hasOwnClient()).isNotEqualTo(applicationsClient);
                    CompletableFuture<Void> closing;

                    try (KeyLock ignored = locks.acquire("k", Duration.ZERO)) {
                        CompletableFuture<?> waiter =
                                CompletableFuture.runAsync(() -> locks.run("k", () -> {}), NEW_THREAD);
                        await().until(() -> locks.heldKeys().get(0).waiters() == 1);
                        closing = CompletableFuture.runAsync(context::close, NEW_THREAD);
                        assertThatThrownBy(waiter::join).hasCauseInstanceOf(KeyLockUnavailableException.class);

                        await().during(Duration.ofMillis(300)).until(() -> !closing.isDone());
                        locks.ensureHeld("k");
                    }
                    closing.join();
                });

        runner.run(next -> assertThat(next.getBean(KeyLockManager.class).tryAcquire("k", Duration.ZERO))
                .hasValueSatisfying(KeyLock::close));
    }

    private String keyInRedis() {
        return SERVER.command("KEYS", namespace + "*");
    }

    private boolean hasOwnClient() {
        return SERVER.command("CLIENT", "LIST").contains("name=" + namespace);
    }

    private static RedissonClient client(int database) {
        Config config = new Config();
        config.useSingleServer()
                .setAddress(SERVER.address())
                .setDatabase(database)
                .setConnectionMinimumIdleSize(1);
        return Redisson.create(config);
    }
}
