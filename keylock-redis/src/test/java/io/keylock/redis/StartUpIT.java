package io.keylock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** What building a backend refuses, and what it does not. */
class StartUpIT extends RedisScenario {

    @Test
    void refusesAnEvictingServerUnlessThatIsAccepted() {
        RedissonClient client = client(server.port());
        for (String policy : List.of("volatile-lru", "allkeys-lfu", "volatile-ttl")) {
            server.command("CONFIG", "SET", "maxmemory-policy", policy);
            assertRefused(client, policy, "noeviction", "accept-eviction");
        }
        assertThat(server.command("DBSIZE")).isEqualTo("0");
        assertThat(token(instance(server.port(), options -> options.acceptEviction(true))))
                .isPositive();
    }

    @Test
    void worksWithTheManualsAclLineAndNamesEachRightThatIsMissing() throws IOException {
        String[] line = Files.readAllLines(Path.of("../docs/redis.md")).stream()
                .filter(text -> text.startsWith("ACL SETUSER"))
                .findFirst()
                .orElseThrow()
                .split(" ", -1);
        server.command(line);
        Config config = new Config().setNettyThreads(2);
        config.useSingleServer()
                .setAddress("redis://app:secret@127.0.0.1:" + server.port())
                .setConnectionMinimumIdleSize(1);
        RedissonClient client = Redisson.create(config);
        closeLater(() -> client.shutdown(0, 1, SECONDS));
        assertThat(token(closeLater(new DistributedKeyLockManager(
                        RedisLockBackend.builder(client).build()))))
                .isPositive();
        // Redisson 4 probes a key of its own when it connects, and does without it.
        assertThat(server.command("ACL", "LOG").lines()).doesNotContain("command", "channel");

        for (String[] missing : new String[][] {
            {"-time", "TIME"},
            {"-hdel", "HDEL"},
            {"-hscan", "HSCAN"},
            {"resetchannels", "PUBLISH, SUBSCRIBE"},
            {"-subscribe", "SUBSCRIBE"},
            {"resetkeys", "~keylock:*"},
            {"-@scripting", "+eval"},
            {"-info", "cannot read"}
        }) {
            server.command("ACL", "SETUSER", "app", missing[0]);
            assertRefused(client, missing[1]);
            server.command(line);
        }
    }

    @Test
    void startsWhileRedisIsDownAndChecksOnceItIsBack() {
        RedissonClient client = client(server.port());
        server.kill();
        KeyLockManager locks = closeLater(
                new DistributedKeyLockManager(RedisLockBackend.builder(client).build()));

        server.restart();
        server.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        await().atMost(LONG)
                .untilAsserted(() -> assertThatThrownBy(() -> token(locks)).hasStackTraceContaining("allkeys-lru"));

        server.command("CONFIG", "SET", "maxmemory-policy", "noeviction");
        await().atMost(LONG).ignoreExceptions().until(() -> token(locks) > 0);
    }

    @Test
    void refusesANamespaceWithAnUnseenEdge() {
        RedisLockBackend.Builder builder = RedisLockBackend.builder(client(server.port()));
        for (String namespace : List.of("shop ", " shop", "shop\n", "shop\u00a0", "\ufeffshop")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> builder.namespace(namespace))
                    .withMessageContaining("Remove");
        }
        assertThat(builder.namespace("우리 shop").build().namespace()).isEqualTo("우리 shop");
    }

    private static void assertRefused(RedissonClient client, String... words) {
        assertThatThrownBy(() -> RedisLockBackend.builder(client).build())
                .isInstanceOf(KeyLockSetupException.class)
                .hasMessageContainingAll(words);
    }
}
