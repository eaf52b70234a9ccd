package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.testkit.DistributedKeyLockContract;
import io.keylock.testkit.HostsCanVanish;
import io.keylock.testkit.RunsOncePerPeriod;
import io.keylock.testkit.ServesCalls;
import io.keylock.testkit.SharesKeys;
import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.RedisServer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Two instances with a Redis client and a pool on H2 each. The first reaches every server through a proxy that can cut
 * it off. The lease is the default one, so that a key which is free only once it has expired fails its test.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RedisContract extends DistributedKeyLockContract
        implements HostsCanVanish, RunsOncePerPeriod, ServesCalls, SharesKeys {
    private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
    private static final Layout LAYOUT = new Layout("contract");
    private static final String LEFT_BEHIND = """
            local left = {}
            for _, key in ipairs(redis.call('KEYS', '*')) do
              if redis.call('HEXISTS', key, 'owner') == 1 then left[#left + 1] = key .. ' has an owner' end
              if #redis.call('HSCAN', key, 0, 'MATCH', 'member:*', 'COUNT', 1000)[2] > 0 then
                left[#left + 1] = key .. ' has a member'
              end
              if redis.call('PTTL', key) == -1 then left[#left + 1] = key .. ' never expires' end
            end
            return left
            """;

    private final Map<Integer, FaultProxy> links = new HashMap<>();
    private final HikariDataSource homePool = pool();
    private final HikariDataSource rivalPool = pool();
    private List<RedisServer> servers = List.of();
    private RedissonClient home;
    private RedissonClient rival;
    private Duration lease = DEFAULT_LEASE;

    /** Starts the primaries, which this class closes. */
    abstract List<RedisServer> startServers();

    /** Points a client at the servers, each of which it must reach at the port that the route gives for its own. */
    abstract void connect(Config config, IntUnaryOperator route);

    @BeforeAll
    void start() {
        servers = startServers();
        servers.forEach(server -> links.put(server.port(), FaultProxy.to(server.port())));
        home = client(port -> links.containsKey(port) ? links.get(port).port() : port);
        rival = client(IntUnaryOperator.identity());
    }

    @AfterEach
    void restoreLease() {
        lease = DEFAULT_LEASE;
    }

    @AfterAll
    void stop() {
        List.of(home, rival).forEach(RedissonClient::shutdown);
        List.of(homePool, rivalPool).forEach(HikariDataSource::close);
        links.values().forEach(FaultProxy::close);
        servers.forEach(RedisServer::close);
    }

    @Override
    protected KeyLockManager newManager(KeyLockSettings settings, DataSource dataSource) {
        RedissonClient client = dataSource.equals(homePool) ? home : rival;
        return new DistributedKeyLockManager(
                RedisLockBackend.builder(client)
                        .namespace(LAYOUT.namespace())
                        .lease(lease)
                        .build(),
                settings);
    }

    @Override
    protected DataSource dataSource() {
        return homePool;
    }

    @Override
    protected DataSource rivalDataSource() {
        return rivalPool;
    }

    @Override
    protected TransactionSection newTransactionSection(PlatformTransactionManager transactionManager) {
        return new SpringTransactionSection(transactionManager);
    }

    @Override
    protected void loseLock(String key) {
        // Unlike the client's synchronous calls, join() works with the interrupt flag set.
        assertThat(rival.getKeys()
                        .deleteAsync(LAYOUT.keyOf(key))
                        .toCompletableFuture()
                        .join())
                .isOne();
    }

    @Override
    public Duration shortenLease() {
        lease = Duration.ofSeconds(2);
        return lease;
    }

    @Override
    public void vanish() {
        links.values().forEach(FaultProxy::blackHole);
    }

    @Override
    protected void cutOffBackend() {
        links.values().forEach(FaultProxy::blackHole);
        links.values().forEach(FaultProxy::dropConnections);
    }

    @Override
    protected void restoreBackend() {
        links.values().forEach(FaultProxy::heal);
        // A connection that was opened meanwhile has lost bytes.
        links.values().forEach(FaultProxy::dropConnections);
        await().pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> home.getKeys().count() >= 0);
    }

    @Override
    protected String holderOf(String key) {
        return ManagementFactory.getRuntimeMXBean().getName();
    }

    @Override
    protected void assertNothingLeftInBackend() {
        for (RedisServer server : servers) {
            assertThat(server.command("EVAL", LEFT_BEHIND, "0")).isEmpty();
        }
    }

    static String address(int port) {
        return "redis://127.0.0.1:" + port;
    }

    private RedissonClient client(IntUnaryOperator route) {
        Config config = new Config().setNettyThreads(2).setThreads(2);
        connect(config, route);
        return Redisson.create(config);
    }

    private HikariDataSource pool() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:" + getClass().getSimpleName());
        return pool;
    }
}
