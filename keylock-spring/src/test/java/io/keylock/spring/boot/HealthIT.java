package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.spi.Grant;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockRequest;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import io.keylock.testkit.server.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

@Timeout(90)
class HealthIT {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class));

    @Test
    void followsBootsSwitchesAndLeavesNoMeters() {
        ApplicationContextRunner memory = runner.withPropertyValues("keylock.backend=memory");
        ApplicationContextRunner allOff = memory.withPropertyValues("management.health.defaults.enabled=false");

        memory.withPropertyValues("management.health.keylock.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
        allOff.run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
        allOff.withPropertyValues("management.health.keylock.enabled=true")
                .withBean(SimpleMeterRegistry.class)
                .run(context -> {
                    awaitUp(context);
                    assertThat(context.getBean(MeterRegistry.class).getMeters()).isEmpty();
                });
    }

    @Test
    void asksAThirdPartyBackendOnceAtATimeAndTakesABusyKeyForAnAnswer() {
        CountDownLatch answer = new CountDownLatch(1);
        AtomicInteger asked = new AtomicInteger();
        LockBackend stalled = new LockBackend() {
            @Override
            public String name() {
                return "own";
            }

            @Override
            public Grant acquire(LockRequest request) throws InterruptedException {
                asked.incrementAndGet();
                answer.await();
                return null;
            }
        };
        runner.withBean(KeyLockManager.class, () -> new DistributedKeyLockManager(stalled))
                .run(context -> {
                    assertThat(status(context)).isEqualTo(Status.DOWN);
                    assertThat(status(context)).isEqualTo(Status.DOWN);
                    assertThat(asked).hasValue(1);
                    assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> thread.getName().equals("keylock-health"))
                            .hasSize(1);
                    answer.countDown();
                    awaitUp(context);
                });
    }

    @Test
    void followsAStalledRedis() {
        try (FaultProxy proxy = FaultProxy.to(RedisServer.shared().port())) {
            runner.withPropertyValues(
                            "keylock.backend=redis",
                            "spring.data.redis.host=127.0.0.1",
                            "spring.data.redis.port=" + proxy.port())
                    .run(context -> assertFollowsAnOutage(context, proxy));
        }
    }

    @Test
    void tellsASilentMySqlFromABusyPool() {
        MySqlServer server = MySqlServer.shared();
        try (FaultProxy proxy = FaultProxy.to(server.port())) {
            assertSql(
                    "mysql",
                    server.jdbcUrl(server.newSchema(), proxy.port()),
                    server.username(),
                    server.password(),
                    proxy);
        }
    }

    @Test
    void tellsASilentPostgreSqlFromABusyPool() {
        PostgreSqlServer server = PostgreSqlServer.shared();
        try (FaultProxy proxy = FaultProxy.to(server.port())) {
            assertSql(
                    "postgresql",
                    // The proxy loses bytes for good, so a login during the outage would hold up the pool for a minute.
                    server.jdbcUrl(server.newDatabase(), proxy.port()) + "&loginTimeout=5",
                    server.username(),
                    server.password(),
                    proxy);
        }
    }

    private void assertSql(String backend, String url, String username, String password, FaultProxy proxy) {
        runner.withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withPropertyValues(
                        "keylock.backend=" + backend,
                        "spring.datasource.url=" + url,
                        "spring.datasource.username=" + username,
                        "spring.datasource.password=" + password,
                        "spring.datasource.hikari.maximum-pool-size=1")
                .run(context -> {
                    assertFollowsAnOutage(context, proxy);
                    try (Connection onlyOne = context.getBean(DataSource.class).getConnection()) {
                        assertThat(onlyOne.isValid(10)).isTrue();
                        assertFollowsAnOutage(context, proxy);
                    }
                });
    }

    private static void assertFollowsAnOutage(ApplicationContext context, FaultProxy proxy)
            throws InterruptedException {
        awaitUp(context);
        proxy.blackHole();
        try {
            assertThat(status(context)).isEqualTo(Status.DOWN);
        } finally {
            proxy.heal();
        }
        awaitUp(context);
    }

    private static void awaitUp(ApplicationContext context) throws InterruptedException {
        while (!status(context).equals(Status.UP)) {
            Thread.sleep(50);
        }
    }

    private static Status status(ApplicationContext context) {
        return context.getBean(HealthIndicator.class).getHealth(false).getStatus();
    }
}
