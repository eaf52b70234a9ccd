package io.keylock.release.sidebyside;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.Keys;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.redis.RedisLockBackend;
import io.keylock.spi.LockBackend;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Runs on both releases, so it uses only what the earlier one's manual shows. */
final class Application implements Instance {
    /** Without an address of Redis, the locks are on MySQL. */
    record Servers(String jdbcUrl, String username, String password, String redisAddress) implements Serializable {}

    private final HikariDataSource pool = new HikariDataSource();
    private final DataSource dataSource = new PinningDataSource(pool);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final RedissonClient redisson;
    private final TransactionSection transactions;
    private final IdempotentSection once;
    final JdbcTemplate jdbc = new JdbcTemplate(dataSource);
    final KeyLockManager locks;

    private KeyLock held;
    private volatile boolean counting;
    private List<CompletableFuture<Long>> counts;
    private CompletableFuture<Void> bodyStarted;
    private CompletableFuture<Boolean> bodySucceeds;
    private CompletableFuture<String> claim;

    Application(Servers servers) {
        pool.setJdbcUrl(servers.jdbcUrl());
        pool.setUsername(servers.username());
        pool.setPassword(servers.password());
        LockBackend backend;
        if (servers.redisAddress() == null) {
            redisson = null;
            backend = MySqlLockBackend.builder(dataSource).build();
        } else {
            Config config = new Config();
            config.useSingleServer().setAddress(servers.redisAddress());
            redisson = Redisson.create(config);
            backend = RedisLockBackend.builder(redisson).build();
        }
        locks = new DistributedKeyLockManager(backend, KeyLockSettings.defaults());
        JdbcTransactionManager transactionManager = new JdbcTransactionManager(dataSource);
        transactions = new SpringTransactionSection(transactionManager);
        once = IdempotentSection.builder(dataSource, transactionManager).build();
    }

    @Override
    public String origin() {
        return Keys.class.getProtectionDomain().getCodeSource().getLocation().toString();
    }

    @Override
    public boolean tryTake(List<List<String>> keys) {
        List<String> texts = keys.stream()
                .map(key -> Keys.of(key.get(0), key.subList(1, key.size()).toArray()))
                .toList();
        held = locks.tryAcquireAll(texts, Duration.ZERO).orElse(null);
        return held != null;
    }

    @Override
    public void release() {
        if (held != null) {
            held.close();
            held = null;
        }
    }

    @Override
    public void startCounting(String name, int threadCount) {
        counting = true;
        counts = Stream.generate(() -> CompletableFuture.supplyAsync(() -> count(name), threads))
                .limit(threadCount)
                .toList();
    }

    private long count(String name) {
        long committed = 0;
        for (; counting; committed++) {
            locks.run("counter:1", () -> transactions.run(() -> increment(name)));
        }
        return committed;
    }

    private void increment(String name) {
        long value = jdbc.queryForObject("select value from counter", Long.class);
        jdbc.update("update counter set value = ?", value + 1);
        jdbc.update(
                "insert into turn (instance, token) values (?, ?)",
                name,
                locks.fencingToken("counter:1").orElse(0));
    }

    @Override
    public long stopCounting() {
        counting = false;
        return counts.stream().mapToLong(CompletableFuture::join).sum();
    }

    @Override
    public void createClaimsTable() {
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/idempotent/schema-mysql.sql"))
                .execute(dataSource);
    }

    @Override
    public String claim(String key, String fingerprint, String result) {
        return once.run(key, fingerprint, () -> result);
    }

    @Override
    public void startClaim(String key, String fingerprint, String result) {
        bodyStarted = new CompletableFuture<>();
        bodySucceeds = new CompletableFuture<Boolean>().orTimeout(60, SECONDS);
        claim = CompletableFuture.supplyAsync(() -> once.run(key, fingerprint, () -> pausedBody(result)), threads);
    }

    private String pausedBody(String result) {
        bodyStarted.complete(null);
        if (!bodySucceeds.join()) {
            throw new IllegalStateException("The body failed");
        }
        return result;
    }

    @Override
    public void awaitBody() {
        bodyStarted.orTimeout(30, SECONDS).join();
    }

    @Override
    public String finishClaim(boolean succeed) {
        bodySucceeds.complete(succeed);
        return claim.join();
    }

    @Override
    public long purgeClaims(long olderThanMillis) {
        return once.purge(Duration.ofMillis(olderThanMillis));
    }

    @Override
    public void close() {
        counting = false;
        locks.close(Duration.ofSeconds(5));
        threads.shutdownNow();
        if (redisson != null) {
            redisson.shutdown(0, 5, SECONDS);
        }
        pool.close();
    }
}
