package io.keylock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockException;
import io.keylock.KeyLockManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.SingleServerConfig;

/** The client is the application's, with Redisson's defaults but for a shorter response timeout. */
class SilentConnectionsIT extends RedisScenario {
    private static final int TIMEOUT_MILLIS = 500;

    private final AtomicInteger served = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();

    @Test
    void aBusyInstanceRecoversWhenItsConnectionsFallSilent() {
        keepBusy(application(defaults -> {}), 4);

        link.abandonConnections();

        awaitFailuresAndTheirEnd();
    }

    @Test
    void aFullPoolWhoseConnectionsAreNeverIdleRecoversToo() {
        keepBusy(application(pool -> pool.setConnectionPoolSize(10).setConnectionMinimumIdleSize(10)), 24);

        link.abandonConnections();

        awaitFailuresAndTheirEnd();
    }

    @Test
    void aStalledRedisKeepsItsConnectionsAndTheApplicationItsBlockingCommand() throws Exception {
        RedissonClient client = application(defaults -> {});
        Future<Object> job =
                client.getBlockingQueue("jobs", StringCodec.INSTANCE).takeAsync();
        until(() -> server.command("INFO", "clients").contains("blocked_clients:1"));
        keepBusy(client, 4);
        List<Integer> connections = link.portsAtServer();

        server.command("CLIENT", "PAUSE", String.valueOf(5 * TIMEOUT_MILLIS));

        awaitFailuresAndTheirEnd();
        assertThat(link.portsAtServer()).containsAll(connections);
        server.command("RPUSH", "jobs", "one");
        assertThat(job.get(30, SECONDS)).isEqualTo("one");
    }

    private RedissonClient application(Consumer<SingleServerConfig> settings) {
        Config config = new Config();
        settings.accept(config.useSingleServer()
                .setAddress("redis://127.0.0.1:" + link.port())
                .setTimeout(TIMEOUT_MILLIS));
        RedissonClient client = Redisson.create(config);
        closeLater(() -> client.shutdown(0, 1, SECONDS));
        return client;
    }

    private void keepBusy(RedissonClient client, int callers) {
        KeyLockManager locks = closeLater(
                new DistributedKeyLockManager(RedisLockBackend.builder(client).build()));
        for (int i = 0; i < callers; i++) {
            String key = "order:" + i;
            var unused = threads.submit(() -> {
                while (!threads.isShutdown()) {
                    try {
                        locks.acquire(key, Duration.ZERO).close();
                        served.incrementAndGet();
                    } catch (KeyLockException failure) {
                        failed.incrementAndGet();
                    }
                    // The pace of arrivals.
                    Thread.sleep(2);
                }
                return null;
            });
        }
        until(() -> served.get() > 100);
        failed.set(0);
    }

    /** Gives up before Redisson's first ping, which may by chance find a connection idle. */
    private void awaitFailuresAndTheirEnd() {
        until(() -> failed.get() > 0);
        await("calls have stopped failing")
                .atMost(Duration.ofSeconds(15))
                .during(Duration.ofMillis(4 * TIMEOUT_MILLIS))
                .until(() -> failed.getAndSet(0) == 0 && served.getAndSet(0) > 0);
    }
}
