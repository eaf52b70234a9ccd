package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockLostException;
import io.keylock.redis.RedisLockBackend;
import io.keylock.testkit.server.PostgreSqlServer;
import io.keylock.testkit.server.RedisServer;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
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
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** R2DBC transactions on PostgreSQL, under keys on Redis. */
class ReactiveTransactionIT {
    private static final Duration LONG = Duration.ofSeconds(30);
    private static ConnectionFactory database;
    private static RedisServer redis;
    private static RedissonClient redisson;

    @RegisterExtension
    final Application app = new Application();

    private final GatedConnections ends = new GatedConnections();
    private final ConnectionFactory gated = ends.around(database);
    private final DatabaseClient sql = DatabaseClient.create(gated);
    private final CompletableFuture<Boolean> ending = ends.holdNext();
    private DistributedKeyLockManager locks;
    private TransactionalOperator operator;
    private Counter counter;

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

        @KeyLocked(type = "counter", shared = true)
        public <T> Mono<T> reading(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "other", shared = true)
        public <T> Mono<T> readingOther(Mono<T> work) {
            return work;
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public <T> Mono<T> inNewTransaction(Mono<T> work) {
            return work;
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public <T> Mono<T> inNoTransaction(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "other")
        public <T> Mono<T> other(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "third")
        public <T> Mono<T> third(Mono<T> work) {
            return work;
        }

        @KeyLocked(type = "counter")
        public <T> Flux<T> lockedMany(Flux<T> work) {
            return work;
        }

        @KeyLocked(type = "counter")
        public <T> Mono<T> locked(Mono<T> work) {
            return work;
        }
    }

    @BeforeAll
    static void connect() {
        PostgreSqlServer server = PostgreSqlServer.shared();
        database = new PostgresqlConnectionFactory(PostgresqlConnectionConfiguration.builder()
                .host("127.0.0.1")
                .port(server.port())
                .username(server.username())
                .password(server.password())
                .database(server.newDatabase())
                .build());
        redis = RedisServer.start();
        Config config = new Config();
        config.useSingleServer().setAddress("redis://127.0.0.1:" + redis.port());
        redisson = Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        redisson.shutdown();
        redis.close();
    }

    @BeforeEach
    void start() {
        sql.sql("drop table if exists counter; create table counter as select 0 as n")
                .then()
                .block(LONG);
        ReactiveTransactionManager transactions = new R2dbcTransactionManager(gated);
        operator = TransactionalOperator.create(transactions);
        locks = new DistributedKeyLockManager(RedisLockBackend.builder(redisson).build());
        app.usePrimary(locks);
        app.context.registerBean(ReactiveTransactionManager.class, () -> transactions);
        counter = app.start(Counter.class);
    }

    @AfterEach
    void nothingIsLeft() {
        ends.open();
        await().until(() -> locks.heldKeys().isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    void losesNoUpdate(Owner owner) {
        ends.open();
        Flux.range(0, 8).flatMap(i -> call(owner, increment())).blockLast(LONG);

        assertThat(locks.heldKeys()).isEmpty();
        assertThat(read().block(LONG)).isEqualTo(8);
    }

    @ParameterizedTest
    @EnumSource
    void keepsTheKeyThroughACommitWhoseCallIsCancelled(Owner owner) {
        Disposable call = call(owner, increment()).subscribe();
        assertThat(ending).succeedsWithin(LONG);
        call.dispose();

        assertKeptUntilTheEnd();
        assertThat(read().block(LONG)).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void keepsTheKeyThroughTheRollbackOfACancelledCall(Owner owner) {
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        Disposable call = call(
                        owner,
                        increment().doOnSuccess(none -> written.complete(true)).then(Mono.never()))
                .subscribe();
        assertThat(written).succeedsWithin(LONG);
        call.dispose();
        assertThat(ending).succeedsWithin(LONG);

        assertKeptUntilTheEnd();
        assertThat(read().block(LONG)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aLostLockRollsBack(Owner owner) {
        ends.open();
        Mono<Void> losing = increment()
                .then(Mono.fromCompletionStage(() -> redisson.getKeys().flushallAsync()));

        assertThatThrownBy(() -> call(owner, losing).block(LONG)).isInstanceOf(KeyLockLostException.class);
        assertThat(read().block(LONG)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aLossFoundAtTheReleaseDoesNotFailACommittedCall(Owner owner) {
        CompletableFuture<String> call =
                call(owner, increment().thenReturn("done")).toFuture();
        assertThat(ending).succeedsWithin(LONG);
        redisson.getKeys().flushall();
        ends.open();

        assertThat(call).succeedsWithin(LONG).isEqualTo("done");
    }

    @ParameterizedTest
    @EnumSource
    void freesTheKeyAfterAnAfterCommitCallbackHasFailed(Owner owner) {
        ends.open();
        TransactionSynchronization failing = new TransactionSynchronization() {
            @Override
            public Mono<Void> afterCommit() {
                return Mono.error(new IllegalStateException("no mail"));
            }
        };
        Mono<Void> work = TransactionSynchronizationManager.forCurrentTransaction()
                .doOnNext(transaction -> transaction.registerSynchronization(failing))
                .then(increment());

        assertThat(call(owner, work).toFuture()).failsWithin(LONG);

        locks.acquire("counter:", Duration.ofSeconds(10)).close();
        assertThat(read().block(LONG)).isEqualTo(1);
    }

    @Test
    void freesTheKeyOfACallThatIsCancelledInsideANewTransaction() {
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        Mono<Void> inner =
                increment().doOnSuccess(none -> written.complete(true)).then(Mono.never());
        Disposable call = counter.inTransaction(read().then(counter.inNewTransaction(inner)))
                .subscribe();
        assertThat(written).succeedsWithin(LONG);

        call.dispose();
        assertThat(ending).succeedsWithin(LONG);
        await().until(() -> openTransactions() == 1);
        assertKeptUntilTheEnd();

        assertThat(read().block(LONG)).isZero();
    }

    @Test
    void aTransactionEntersTheKeyThatItKeeps() {
        ends.open();
        operator.transactional(counter.inTransaction(increment()).then(counter.locked(increment())))
                .block(LONG);

        assertThat(read().block(LONG)).isEqualTo(2);
    }

    @Test
    void callsSideBySideInOneTransactionTakeTurnsAtItsKey() {
        ends.open();
        operator.transactional(Flux.range(0, 8).flatMap(i -> counter.locked(increment())))
                .blockLast(LONG);

        assertThat(read().block(LONG)).isEqualTo(8);
    }

    @ParameterizedTest
    @EnumSource
    void transactionsSideBySideInsideOneHolderLoseNoUpdate(Owner owner) {
        ends.open();

        counter.lockedMany(Flux.range(0, 4).flatMap(i -> call(owner, increment())))
                .blockLast(LONG);

        assertThat(read().block(LONG)).isEqualTo(4);
    }

    @Test
    void streamsAndDeeperCallsInAHoldersTransactionTakeTurns() {
        ends.open();
        Mono<Void> nested = counter.locked(increment());
        Flux<Void> stream = counter.lockedMany(increment().flux());

        counter.inTransaction(
                        Mono.when(stream, stream, counter.other(nested), counter.third(nested), counter.locked(nested))
                                .then(Mono.when(nested, counter.other(Mono.empty())))
                                .then(nested))
                .block(LONG);

        assertThat(read().block(LONG)).isEqualTo(7);
    }

    @Test
    void callsInOneTransactionThatWaitForEachOtherFailAtOnce() {
        ends.open();
        CompletableFuture<Boolean> secondIsIn = new CompletableFuture<>();
        Mono<Void> one = counter.other(Mono.fromFuture(secondIsIn).then(counter.third(increment())));
        Mono<Void> two =
                counter.third(Mono.fromRunnable(() -> secondIsIn.complete(true)).then(counter.other(increment())));

        assertThatThrownBy(() -> operator.transactional(Mono.when(one, two)).block(LONG))
                .isInstanceOf(KeyLockDeadlockException.class);
    }

    @Test
    void aTransactionEntersTheKeyForEachElementOfALockedFlux() {
        ends.open();
        operator.transactional(counter.lockedMany(Flux.range(0, 3)).concatMap(i -> counter.locked(increment()), 0))
                .blockLast(LONG);

        assertThat(read().block(LONG)).isEqualTo(3);
    }

    @Test
    void readersThatGoOnToWriteInsideAnExclusiveHolderLoseNoUpdate() {
        ends.open();

        counter.lockedMany(Flux.range(0, 4).flatMap(i -> operator.transactional(readThenWrite())))
                .blockLast(LONG);

        assertThat(read().block(LONG)).isEqualTo(4);
    }

    @Test
    void readersTakeTurnsAtAKeyThatTheirTransactionKeepsExclusively() {
        ends.open();

        operator.transactional(Mono.when(counter.locked(increment()), readThenWrite(), readThenWrite()))
                .block(LONG);

        assertThat(read().block(LONG)).isEqualTo(3);
    }

    @Test
    void readersInOneTransactionEnterEachOthersKeys() {
        ends.open();
        CompletableFuture<Boolean> secondIsIn = new CompletableFuture<>();
        Mono<Integer> one = counter.reading(Mono.fromFuture(secondIsIn).then(counter.readingOther(Mono.just(1))));
        Mono<Integer> two = counter.readingOther(
                Mono.fromRunnable(() -> secondIsIn.complete(true)).then(counter.reading(Mono.just(2))));

        assertThat(operator.transactional(Mono.zip(one, two, Integer::sum)).block(LONG))
                .isEqualTo(3);
    }

    @Test
    void aCallEntersTheKeyThatItsSuspendedTransactionKeeps() {
        ends.open();
        Mono<Void> calls = counter.locked(read())
                .then(counter.inNewTransaction(counter.locked(increment())))
                .then(counter.inNoTransaction(counter.locked(increment())))
                .then(counter.locked(increment()));

        counter.inTransaction(calls).block(LONG);
        operator.transactional(calls).block(LONG);

        assertThat(read().block(LONG)).isEqualTo(6);
    }

    private Mono<Void> readThenWrite() {
        return counter.reading(read().delayElement(Duration.ofMillis(20)).flatMap(n -> counter.locked(write(n + 1))));
    }

    private Mono<Void> write(int n) {
        return sql.sql("update counter set n = :n").bind("n", n).then();
    }

    private <T> Mono<T> call(Owner owner, Mono<T> work) {
        return switch (owner) {
            case METHOD -> counter.inTransaction(work);
            case CALLER -> operator.transactional(counter.locked(work));
            case BODY -> counter.locked(operator.transactional(work));
        };
    }

    private void assertKeptUntilTheEnd() {
        assertThat(locks.tryAcquire("counter:", Duration.ofMillis(100))).isEmpty();
        ends.open();
        locks.acquire("counter:", LONG).close();
    }

    private long openTransactions() {
        return sql.sql(
                        "select count(*) from pg_stat_activity where datname = current_database() and state = 'idle in transaction'")
                .map(row -> row.get(0, Long.class))
                .one()
                .block(LONG);
    }

    private Mono<Integer> read() {
        return sql.sql("select n from counter")
                .map(row -> row.get(0, Integer.class))
                .one();
    }

    private Mono<Void> increment() {
        return read().flatMap(n -> write(n + 1));
    }
}
