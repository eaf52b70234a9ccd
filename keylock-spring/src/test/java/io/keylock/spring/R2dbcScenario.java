package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.EarlierReads;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.redis.RedisLockBackend;
import io.keylock.spi.LockBackend;
import io.keylock.testkit.server.RedisServer;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The commit guard and earlier reads of R2DBC transactions, mostly under keys on Redis, in two instances. */
abstract class R2dbcScenario {
    private static final Duration LONG = Duration.ofSeconds(30);
    private static RedisServer redis;
    private static RedissonClient redisson;

    @RegisterExtension
    final Application first = new Application();

    @RegisterExtension
    final Application second = new Application();

    private final GatedConnections commits = new GatedConnections();
    private final HikariDataSource jdbcPool = new HikariDataSource();
    private ConnectionPool pool;
    private DataSource dataSource;
    private DatabaseClient sql;
    private ReactiveTransactionManager transactions;
    private TransactionalOperator operator;
    private Counter counter;
    private Counter rival;

    /** Both lead to one new database. */
    record Database(ConnectionFactory reactive, DataSource blocking) {}

    abstract Database newDatabase();

    abstract LockBackend ownBackend(DataSource pool);

    /** Gives the time after which the server ends an idle session. */
    abstract String idleLimitQuery();

    enum Owner {
        METHOD,
        CALLER,
        BODY
    }

    @EnableTransactionManagement
    static class Counter {
        @KeyLocked(type = "counter")
        @Transactional
        public <T> Mono<T> inTransaction(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter")
        public <T> Mono<T> locked(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter", timeout = "300ms")
        public <T> Mono<T> soon(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter", shared = true, timeout = "300ms")
        @Transactional
        public <T> Mono<T> asReader(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter", permits = "1", timeout = "300ms")
        @Transactional
        public <T> Mono<T> withPermit(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "item", keys = "#items", timeout = "0s")
        public <T> Mono<T> items(List<Integer> items, Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public <T> Mono<T> inNewTransaction(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter", earlierReads = EarlierReads.ALLOW)
        public <T> Mono<T> exempt(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter", earlierReads = EarlierReads.REJECT)
        public <T> Mono<T> strict(Mono<T> work) {
            return work;
        }
    }

    @BeforeAll
    static void connect() {
        redis = RedisServer.start();
        Config config = new Config();
        config.useSingleServer().setAddress(redis.address());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redisson.shutdown();
        redis.close();
    }

    @BeforeEach
    void createTable() {
        Database database = newDatabase();
        dataSource = database.blocking();
        pool = new ConnectionPool(ConnectionPoolConfiguration.builder(commits.around(database.reactive()))
                .initialSize(0)
                .maxSize(4)
                .build());
        sql = DatabaseClient.create(pool);
        sql.sql("create table counter as select 0 as n").then().block(LONG);
        transactions = new R2dbcTransactionManager(pool);
        operator = TransactionalOperator.create(transactions);
    }

    @AfterEach
    void nothingIsLeft() {
        commits.open();
        await().until(() -> locksOf(first).heldKeys().isEmpty()
                && pool.getMetrics().orElseThrow().acquiredSize() == 0);
        incrementOnAThread(first);
        pool.dispose();
        jdbcPool.close();
    }

    @ParameterizedTest
    @EnumSource
    void theNextHolderWaitsForACommitThatOutlivesItsLock(Owner owner) {
        startBoth(Duration.ofSeconds(50));
        CompletableFuture<Void> outliving = outliving(call(counter, owner, increment()));

        assertThatThrownBy(() -> rival.soon(operator.transactional(read())).block(LONG))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("guard");
        assertThatThrownBy(() -> incrementOnAThread(second)).hasStackTraceContaining("guard of key");
        CompletableFuture<Void> next = call(rival, owner, increment()).toFuture();
        await().until(() -> !locksOf(second).heldKeys().isEmpty());
        commits.open();

        assertThat(outliving).succeedsWithin(LONG);
        assertThat(next).succeedsWithin(LONG);
        assertThat(read().block(LONG)).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void losesNoUpdateUnderTheDatabasesOwnLock(Owner owner) {
        jdbcPool.setDataSource(dataSource);
        DataSource pinning = new PinningDataSource(jdbcPool);
        counter = start(first, new DistributedKeyLockManager(ownBackend(pinning)));
        rival = start(second, new DistributedKeyLockManager(ownBackend(pinning)));
        dataSource = pinning;

        Flux.range(0, 20)
                .flatMap(i -> call(i % 2 == 0 ? counter : rival, owner, increment()))
                .blockLast(LONG);

        assertThat(read().block(LONG)).isEqualTo(20);
    }

    @Test
    void itWaitsForTheGuardOfABlockingTransaction() {
        startBoth(Duration.ofSeconds(50));
        Runnable losing = () -> {
            redisson.getKeys().flushall();
            Mono<Integer> next = rival.soon(operator.transactional(read()));
            assertThatThrownBy(() -> next.subscribeOn(Schedulers.parallel()).block(LONG))
                    .isInstanceOf(KeyLockTimeoutException.class);
        };

        assertThatThrownBy(() ->
                        locksOf(first).run("counter:", () -> blockingSection().run(losing)))
                .isInstanceOf(KeyLockLostException.class);
    }

    @Test
    void readersShareTheirGuardAndKeepOutAWriter() {
        startBoth(Duration.ofSeconds(50));
        CompletableFuture<Integer> outliving = outliving(counter.asReader(read()));

        assertThat(rival.asReader(read()).block(LONG)).isZero();
        assertThatThrownBy(() -> rival.soon(operator.transactional(read())).block(LONG))
                .isInstanceOf(KeyLockTimeoutException.class);
        commits.open();
        assertThat(outliving).succeedsWithin(LONG);
    }

    @Test
    void aCommitThatOutlivesItsPermitStillCounts() {
        startBoth(Duration.ofSeconds(50));
        CompletableFuture<Void> outliving = outliving(counter.withPermit(increment()));

        assertThatThrownBy(() -> rival.withPermit(read()).block(LONG)).isInstanceOf(KeyLockTimeoutException.class);
        commits.open();
        assertThat(outliving).succeedsWithin(LONG);
        assertThat(rival.withPermit(read()).block(LONG)).isEqualTo(1);
    }

    @Test
    void theServerEndsACommitThatStaysAwayForALease() {
        startBoth(Duration.ofSeconds(1));
        CompletableFuture<Void> stalled = outliving(counter.inTransaction(increment()));

        rival.inTransaction(increment()).block(LONG);
        commits.open();

        assertThat(stalled).failsWithin(LONG);
        assertThat(read().block(LONG)).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aLostLockRollsBackAndLeavesTheSessionAsItWas(Owner owner) {
        startBoth(Duration.ofSeconds(50));
        Mono<String> limit =
                sql.sql(idleLimitQuery()).map(row -> String.valueOf(row.get(0))).one();
        String before = limit.block(LONG);
        Mono<Void> losing = increment()
                .then(Mono.fromCompletionStage(() -> redisson.getKeys().flushallAsync()));

        assertThatThrownBy(() -> call(counter, owner, losing).block(LONG)).isInstanceOf(KeyLockLostException.class);
        call(counter, owner, increment()).block(LONG);

        assertThat(read().block(LONG)).isEqualTo(1);
        assertThat(Flux.range(0, 4).flatMap(i -> limit).collectList().block(LONG))
                .containsOnly(before);
    }

    @Test
    void transactionsSideBySideInOneHolderAllCommit() {
        startBoth(Duration.ofSeconds(50));
        Mono<Long> all = Flux.range(0, 24)
                .flatMap(i -> operator.transactional(
                        sql.sql("insert into counter values (1)").then().thenReturn(i)))
                .count();

        assertThat(counter.items(IntStream.range(0, 70).boxed().toList(), all).block(LONG))
                .isEqualTo(24);
    }

    @Test
    void aBodyMayNotReadThroughASnapshotOlderThanItsLock() {
        counter = start(first, first.locks);

        assertThatThrownBy(() -> afterARead(counter.locked(increment())).block(LONG))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("Counter.locked", "REPEATABLE READ");
        assertThatThrownBy(() -> afterARead(counter.strict(Mono.empty())).block(LONG))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() ->
                        afterARead(counter.exempt(counter.locked(increment()))).block(LONG))
                .isInstanceOf(IllegalStateException.class);
        assertThat(read().block(LONG)).isZero();
    }

    @Test
    void anOlderSnapshotRefusesNoOtherWork() {
        counter = start(first, first.locks);
        Mono<Void> twice = counter.locked(increment()).then(counter.locked(increment()));

        afterARead(counter.inNewTransaction(increment())).block(LONG);
        afterARead(counter.exempt(increment())).block(LONG);
        afterARead(counter.locked(Mono.empty()).then(increment())).block(LONG);
        counter.locked(afterARead(counter.locked(increment()))).block(LONG);
        at(TransactionDefinition.ISOLATION_REPEATABLE_READ).transactional(twice).block(LONG);
        at(TransactionDefinition.ISOLATION_READ_COMMITTED)
                .transactional(read().then(twice))
                .block(LONG);

        assertThat(read().block(LONG)).isEqualTo(8);
    }

    @Test
    void statementsThatWaitForTheGuardKeepTheirOrder() {
        startBoth(Duration.ofSeconds(50));
        // The drivers queue no more than 256.
        Mono<Void> steps = Mono.when(IntStream.range(0, 200)
                .mapToObj(n ->
                        sql.sql("update counter set n = n + 1 where n = " + n).then())
                .toList());

        counter.inTransaction(steps).block(LONG);

        assertThat(read().block(LONG)).isEqualTo(200);
    }

    @Test
    void aKeyIsKeptAndCheckedForTheTransactionOfAnOuterManager() {
        startBoth(Duration.ofSeconds(50));
        Mono<Void> inner = ofAnotherManager().transactional(counter.locked(increment()));
        Mono<Void> losing = Mono.fromCompletionStage(() -> redisson.getKeys().flushallAsync());

        operator.transactional(inner.then(inner)).block(LONG);
        assertThatThrownBy(() -> operator.transactional(inner.then(losing)).block(LONG))
                .isInstanceOf(KeyLockLostException.class);

        assertThat(read().block(LONG)).isEqualTo(2);
    }

    @Test
    void anOuterManagersCommitIsCheckedThoughTheInnerTransactionOnlyReads() {
        startBoth(Duration.ofSeconds(50));
        DefaultTransactionDefinition reading = new DefaultTransactionDefinition();
        reading.setReadOnly(true);
        Mono<Void> work = TransactionalOperator.create(
                        new R2dbcTransactionManager(newDatabase().reactive()), reading)
                .transactional(counter.locked(increment()))
                .then(Mono.fromCompletionStage(() -> redisson.getKeys().flushallAsync()));

        assertThatThrownBy(() -> operator.transactional(work).block(LONG)).isInstanceOf(KeyLockLostException.class);
        assertThat(read().block(LONG)).isZero();
    }

    @Test
    void aRefusalOutlastsTheTransactionOfAnInnerManager() {
        counter = start(first, first.locks);
        Mono<Void> work = ofAnotherManager().transactional(Mono.empty()).then(increment());

        assertThatThrownBy(() -> afterARead(counter.locked(work)).block(LONG))
                .isInstanceOf(IllegalStateException.class);
    }

    /** The level at which a transaction keeps one snapshot. */
    abstract int repeatableRead();

    /** Starts a call, and loses its lock once its commit is on the way. */
    final <T> CompletableFuture<T> outliving(Mono<T> call) {
        CompletableFuture<Boolean> arrived = commits.holdNext();
        CompletableFuture<T> result = call.toFuture();
        assertThat(arrived).succeedsWithin(LONG);
        redisson.getKeys().flushall();
        return result;
    }

    final void startBoth(Duration guardLease) {
        RedisLockBackend.Builder backend = RedisLockBackend.builder(redisson).guardLease(guardLease);
        counter = start(first, new DistributedKeyLockManager(backend.build()));
        rival = start(second, new DistributedKeyLockManager(backend.build()));
    }

    /** With a commit of the first instance under way, the second reads at that level. */
    final Mono<Integer> readBesideAnOutlivingCommit(int isolation) {
        startBoth(Duration.ofSeconds(50));
        var unused = outliving(counter.inTransaction(increment()));
        return rival.locked(at(isolation).transactional(read()));
    }

    /** After a commit at that level has failed, a transaction at the default level reads and then locks. */
    final Mono<Void> lockAfterAFailedCommit(int isolation, String failingAtCommit) {
        startBoth(Duration.ofSeconds(50));
        assertThatThrownBy(() -> at(isolation)
                        .transactional(sql.sql(failingAtCommit).then())
                        .block(LONG))
                .hasStackTraceContaining("commit");
        return operator.transactional(read().then(counter.locked(increment())));
    }

    final Mono<Void> commitUnderKeys(int count) {
        startBoth(Duration.ofSeconds(50));
        return counter.items(IntStream.range(0, count).boxed().toList(), operator.transactional(increment()));
    }

    private TransactionalOperator ofAnotherManager() {
        return TransactionalOperator.create(
                new R2dbcTransactionManager(newDatabase().reactive()));
    }

    private Counter start(Application app, KeyLockManager locks) {
        app.usePrimary(locks);
        app.context.registerBean(ReactiveTransactionManager.class, () -> transactions);
        return app.start(Counter.class);
    }

    private static KeyLockManager locksOf(Application app) {
        return app.context.getBean(KeyLockManager.class);
    }

    private void incrementOnAThread(Application app) {
        locksOf(app)
                .call(
                        LockSpec.of("counter:").waitAtMost(Duration.ofMillis(300)),
                        () -> blockingSection()
                                .call(() -> new JdbcTemplate(dataSource).update("update counter set n = n + 1")));
    }

    private SpringTransactionSection blockingSection() {
        return new SpringTransactionSection(new JdbcTransactionManager(dataSource));
    }

    private <T> Mono<T> afterARead(Mono<T> work) {
        return at(repeatableRead()).transactional(read().then(work));
    }

    private TransactionalOperator at(int isolation) {
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        definition.setIsolationLevel(isolation);
        return TransactionalOperator.create(transactions, definition);
    }

    private <T> Mono<T> call(Counter bean, Owner owner, Mono<T> work) {
        return switch (owner) {
            case METHOD -> bean.inTransaction(work);
            case CALLER -> operator.transactional(bean.locked(work));
            case BODY -> bean.locked(operator.transactional(work));
        };
    }

    private Mono<Integer> read() {
        return sql.sql("select n from counter")
                .map(row -> row.get(0, Integer.class))
                .one();
    }

    private Mono<Void> increment() {
        return read().flatMap(n ->
                sql.sql("update counter set n = :n").bind("n", n + 1).then());
    }
}
