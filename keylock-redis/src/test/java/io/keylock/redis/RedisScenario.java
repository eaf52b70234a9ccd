package io.keylock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A server of the test's own, and instances that reach it directly or through a link that can break. */
abstract class RedisScenario {
    static final String KEY = "order:1";
    static final String HASH = new Layout("keylock").keyOf(KEY);
    static final Duration LONG = Duration.ofSeconds(30);

    /** Long enough for a loaded machine to renew in time. */
    static final Duration SHORT_LEASE = Duration.ofMillis(1_500);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    final RedisServer server = closeLater(RedisServer.start());
    final FaultProxy link = closeLater(FaultProxy.to(server.port()));
    final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void closeEverything() throws Exception {
        threads.shutdownNow();
        boolean ended = threads.awaitTermination(30, SECONDS);
        for (AutoCloseable each : opened) {
            each.close();
        }
        assertThat(ended).isTrue();
    }

    KeyLockManager direct() {
        return instance(server.port(), UnaryOperator.identity());
    }

    /** It has loaded the scripts, so that a fault meets the command itself. */
    KeyLockManager linked(Duration lease) {
        KeyLockManager locks = instance(link.port(), options -> options.lease(lease));
        locks.run("warm:up", () -> locks.ensureHeld("warm:up"));
        return locks;
    }

    KeyLockManager instance(int port, UnaryOperator<RedisLockBackend.Builder> options) {
        return closeLater(new DistributedKeyLockManager(
                options.apply(RedisLockBackend.builder(client(port))).build()));
    }

    RedissonClient client(int port) {
        Config config = new Config().setNettyThreads(2).setThreads(1);
        config.useSingleServer().setAddress("redis://127.0.0.1:" + port).setConnectionMinimumIdleSize(4);
        RedissonClient client = Redisson.create(config);
        closeLater(() -> client.shutdown(0, 1, SECONDS));
        return client;
    }

    String eval(String script, String... arguments) {
        return server.command(Stream.concat(Stream.of("EVAL", script, "1", HASH), Stream.of(arguments))
                .toArray(String[]::new));
    }

    boolean isOwned() {
        return server.command("HEXISTS", HASH, "owner").equals("1");
    }

    boolean isAwaited() {
        return server.command("HEXISTS", HASH, "queue").equals("1");
    }

    long scriptsRun() {
        return server.command("INFO", "commandstats")
                .lines()
                .filter(line -> line.startsWith("cmdstat_eval"))
                .mapToLong(line -> Long.parseLong(line.replaceAll(".*:calls=(\\d+).*", "$1")))
                .sum();
    }

    static long token(KeyLockManager locks) {
        return locks.run(KEY, () -> locks.fencingToken(KEY).orElseThrow());
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(LONG)
                .until(condition);
    }

    final <T extends AutoCloseable> T closeLater(T resource) {
        opened.push(resource);
        return resource;
    }
}
