package io.keylock.spring.defaults;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.jdbc.transaction.ThreadTransactions;
import io.keylock.spring.defaults.Service.Access;
import io.keylock.spring.defaults.Service.Backend;
import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.provider.Arguments;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A fresh MySQL schema with counters 1 and 2, Redis, and the check that nothing is left behind. */
abstract class OnRealServers {
    static final String KEY = "counter:1";
    static RedissonClient redis;

    final MySqlServer server = MySqlServer.shared();
    final String schema = server.newSchema();
    final ExecutorService threads = Executors.newCachedThreadPool();
    private final SingleConnectionDataSource outside =
            new SingleConnectionDataSource(server.jdbcUrl(schema), server.username(), server.password(), true);
    final JdbcTemplate observer = new JdbcTemplate(outside);
    private final List<Service> services = new ArrayList<>();

    Consumer<HikariDataSource> poolOptions = pool -> {};
    UnaryOperator<DataSource> wrap = UnaryOperator.identity();
    Map<String, String> jpa = Map.of();

    static Stream<Arguments> everyBackendAndAccess() {
        return Stream.of(Backend.values())
                .flatMap(backend -> Stream.of(Access.values()).map(access -> Arguments.of(backend, access)));
    }

    @BeforeAll
    static void connect() {
        Config config = new Config().setNettyThreads(2).setThreads(1);
        config.useSingleServer().setAddress(RedisServer.shared().address()).setConnectionMinimumIdleSize(2);
        redis = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redis.shutdown(0, 1, SECONDS);
    }

    @BeforeEach
    void createCounters() {
        observer.execute("create table counter (id int primary key, amount int not null)");
        observer.execute("insert into counter values (1, 0), (2, 0)");
    }

    @AfterEach
    void nothingIsLeftBehind() throws InterruptedException {
        threads.shutdownNow();
        try {
            assertThat(threads.awaitTermination(30, SECONDS)).isTrue();
            assertThat(ThreadTransactions.isEmpty()).isTrue();
            assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
            assertThat(TransactionSynchronizationManager.isSynchronizationActive())
                    .isFalse();
            for (Service service : services) {
                assertThat(service.locks.heldKeys()).isEmpty();
                until(() -> service.pool.getHikariPoolMXBean().getActiveConnections() == 0);
            }
            until(() -> !isGuarded());
        } finally {
            services.forEach(Service::close);
            outside.destroy();
        }
    }

    Service start(Backend backend, Access access) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(server.jdbcUrl(schema));
        pool.setUsername(server.username());
        pool.setPassword(server.password());
        // Of a fixed size: HikariCP can forget to grow for one of several borrowers that come at once.
        pool.setMaximumPoolSize(8);
        pool.setConnectionTimeout(5_000);
        poolOptions.accept(pool);
        new JdbcTemplate(pool).execute("do 0");
        Service service = new Service(backend, access, pool, wrap, jpa, redis, schema);
        services.add(service);
        return service;
    }

    int stored() {
        return observer.queryForObject("select amount from counter where id = 1", Integer.class);
    }

    boolean isGuarded() {
        return Stream.of(schema, "")
                .map(namespace -> new MySqlGate(GuardName.of(schema, namespace, KEY)))
                .anyMatch(guard -> observer.queryForObject(
                        "select coalesce(is_used_lock(?), " + guard.members() + ") is not null",
                        Boolean.class,
                        guard.name()));
    }

    void loseRedisLock() {
        assertThat(redis.getKeys().deleteByPattern(schema + ":lock:*")).isOne();
    }

    /** Each caller is given a step that returns once all four have reached it. */
    void fourCallers(Consumer<Runnable> caller) throws Exception {
        Phaser all = new Phaser(4);
        List<Future<?>> calls = IntStream.range(0, 4)
                .<Future<?>>mapToObj(number -> threads.submit(() -> {
                    try {
                        caller.accept(all::arriveAndAwaitAdvance);
                    } catch (RuntimeException | Error failure) {
                        all.forceTermination();
                        throw failure;
                    }
                }))
                .toList();
        for (Future<?> call : calls) {
            call.get(60, SECONDS);
        }
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }
}
