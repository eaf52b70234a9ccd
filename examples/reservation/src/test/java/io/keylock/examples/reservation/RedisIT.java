package io.keylock.examples.reservation;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.demo.Demo;
import io.keylock.examples.reservation.demo.Report;
import io.keylock.testkit.server.RedisServer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class RedisIT {

    @Test
    void keepsTheRulesOnAThrowAwayServer() throws InterruptedException {
        assertKeepsTheRules("--spring.profiles.active=redis", "--demo.orders=10");
    }

    @Test
    void keepsToItsOwnNamespaceOnAGivenServer() throws InterruptedException {
        try (RedisServer server = RedisServer.start()) {
            server.command("SET", "stock", "mine");

            assertKeepsTheRules(
                    "--spring.profiles.active=redis",
                    "--demo.orders=10",
                    "--spring.data.redis.url=" + server.address());

            assertThat(server.command("INFO", "commandstats")).contains("cmdstat_hset");
            assertThat(server.command("GET", "stock")).isEqualTo("mine");
            assertThat(server.command("KEYS", "*").lines())
                    .allMatch(key -> key.equals("stock") || key.startsWith("keylock-demo:"));
        }
    }

    private static void assertKeepsTheRules(String... arguments) throws InterruptedException {
        try (ConfigurableApplicationContext context = SpringApplication.run(ReservationApplication.class, arguments)) {
            Report report = context.getBean(Demo.class).run();

            assertThat(context.getBean(KeyLockManager.class).toString()).contains("Redis");
            assertThat(report.passed()).as(report.text()).isTrue();
        }
    }
}
