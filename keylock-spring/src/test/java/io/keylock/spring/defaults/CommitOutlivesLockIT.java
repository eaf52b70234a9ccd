package io.keylock.spring.defaults;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.fail;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.redis.RedisLockBackend;
import io.keylock.spring.defaults.Service.Access;
import io.keylock.spring.defaults.Service.Backend;
import io.keylock.testkit.server.FaultProxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The next holder never reads before the last holder's commit has landed or failed. */
class CommitOutlivesLockIT extends OnRealServers {

    @Test
    void theGuardsNameIsAtFormat1() {
        assertThat(GuardName.of("Shop", "keylock", "Order:42")).isEqualTo("kg:order:eb916eb20d2deaa47cfcb975d8cf08c7");
    }

    @ParameterizedTest
    @EnumSource
    void aRedisLockThatEndsBetweenCheckAndCommitLosesNoUpdate(Access access) throws Exception {
        Service first = start(Backend.REDIS, access);
        Service second = start(Backend.REDIS, access);
        CompletableFuture<Future<?>> next = new CompletableFuture<>();
        afterTheCheck(first, () -> {
            loseRedisLock();
            next.complete(threads.submit(() -> second.locked.joining(second::increment)));
            until(() -> !second.locks.heldKeys().isEmpty() || next.join().isDone());
            assertThat(isGuarded()).isTrue();
        });
        first.locked.joining(first::increment);
        next.join().get(30, SECONDS);
        assertThat(stored()).isEqualTo(2);
    }

    static Stream<Arguments> members() {
        LockSpec key = LockSpec.of(KEY);
        return Stream.of(Access.JDBC, Access.JPA)
                .flatMap(access -> Stream.of(
                        Arguments.of(Named.of("shared", key.shared()), access),
                        Arguments.of(Named.of("permits", key.permits(2)), access)));
    }

    @ParameterizedTest
    @MethodSource("members")
    void aMembersTransactionThatOutlivesItsRedisLeaseKeepsAWritersOut(LockSpec member, Access access) {
        Service first = start(Backend.REDIS, access);
        Service second = start(Backend.REDIS, access);
        LockSpec writer = LockSpec.of(KEY).waitAtMost(Duration.ofMillis(200));
        CompletableFuture<Throwable> refusal = new CompletableFuture<>();
        afterTheCheck(first, () -> {
            loseRedisLock();
            refusal.completeAsync(() -> catchThrowable(() -> underLock(second, writer, () -> second.read(1))), threads)
                    .join();
        });
        underLock(first, member, first::increment);
        assertThat(refusal.getNow(null))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("guard");
        second.locked.joining(second::increment);
        assertThat(stored()).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("members")
    void membersTransactionsUnderRedisDoNotWaitForEachOther(LockSpec member, Access access) {
        Service first = start(Backend.REDIS, access);
        Service second = start(Backend.REDIS, access);
        underLock(first, member, () -> {
            first.read(2);
            assertThat(isGuarded()).isTrue();
            assertThat(threads.submit(() -> underLock(second, member, second::increment)))
                    .succeedsWithin(Duration.ofSeconds(30));
            assertThat(stored()).isOne();
            assertThat(isGuarded()).isTrue();
        });
    }

    @ParameterizedTest
    @CsvSource({"7, 7", "0, 28800"})
    void aGuardUnderRedisLimitsItsSessionByItsOwnLease(int seconds, int waitTimeout) {
        Service service = start(Backend.MEMORY, Access.JDBC);
        try (KeyLockManager locks = new DistributedKeyLockManager(RedisLockBackend.builder(redis)
                .namespace(schema)
                .guardLease(Duration.ofSeconds(seconds))
                .build())) {
            Integer inside = locks.run(
                    KEY,
                    () -> service.transactions.run(
                            () -> service.jdbc.queryForObject("select @@wait_timeout", Integer.class)));
            assertThat(inside).isEqualTo(waitTimeout);
        }
    }

    @Test
    void onMySqlAnInnerTransactionKeepsTheNextHolderOutToo() {
        Service first = start(Backend.MYSQL, Access.JDBC);
        Service second = start(Backend.MYSQL, Access.JDBC);
        assertThatThrownBy(() -> first.locked.joining(() -> {
                    long carrier = first.jdbc.queryForObject("select connection_id()", Long.class);
                    first.inNewTransaction(() -> {
                        observer.execute("kill " + carrier);
                        assertThat(CompletableFuture.supplyAsync(
                                                () -> second.locks.tryAcquire(KEY, Duration.ofMillis(300)), threads)
                                        .join())
                                .isEmpty();
                    });
                }))
                .isInstanceOf(RuntimeException.class);
        second.locked.joining(second::increment);
        assertThat(stored()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"JDBC", "JPA"})
    void aGuardThatStaysBusyEndsTheCallWithinItsWaitAndLeavesTheCallersTransactionWhole(Access access) {
        Service service = start(Backend.REDIS, access);
        LockSpec brief = LockSpec.of(KEY).waitAtMost(Duration.ofMillis(200));
        Runnable body = () -> fail("The body started");
        observer.queryForObject("select get_lock(?, 0)", Integer.class, GuardName.of(schema, schema, KEY));

        assertThatThrownBy(() -> service.locks.call(brief, () -> {
                    service.inTransaction(body);
                    return 0;
                }))
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContaining("guard");
        service.inTransaction(() -> {
            assertThat(service.locks.tryAcquire(brief)).isEmpty();
            service.increment();
        });
        observer.execute("do release_all_locks()");
        assertThat(stored()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"JDBC", "JPA"})
    void aRefusedInnerTransactionLeavesTheOuterOneWhole(Access access) {
        Service service = start(Backend.MYSQL, access);
        service.locks.call(LockSpec.of(KEY).waitAtMost(Duration.ofMillis(200)), () -> {
            service.inTransaction(() -> {
                observer.queryForObject("select get_lock(?, 0)", Integer.class, GuardName.of(schema, "", KEY));
                assertThatThrownBy(() -> service.inNewTransaction(() -> fail("The body started")))
                        .isInstanceOf(KeyLockTimeoutException.class);
                observer.execute("do release_all_locks()");
                service.increment();
            });
            return 0;
        });
        assertThat(stored()).isOne();
    }

    @Test
    void aConnectionThatHibernateGivesBackWithTheCommitTakesNoGuardToThePool() {
        jpa = Map.of("hibernate.connection.handling_mode", "DELAYED_ACQUISITION_AND_RELEASE_AFTER_TRANSACTION");
        poolOptions = pool -> pool.setMaximumPoolSize(1);
        Service service = start(Backend.REDIS, Access.JPA);
        Long session = service.jdbc.queryForObject("select connection_id()", Long.class);
        service.locked.joining(service::increment);
        assertThat(isGuarded()).isFalse();
        assertThat(service.jdbc.queryForObject("select connection_id()", Long.class))
                .isEqualTo(session);
    }

    @ParameterizedTest
    @CsvSource({"MEMORY, JDBC", "MEMORY, JPA", "REDIS, JDBC"})
    void aCommitThatTheClientGaveUpOnLandsBeforeTheNextHolderReads(Backend backend, Access access) {
        try (FaultProxy link = FaultProxy.to(server.port())) {
            Service service = behind(link, backend, access);
            AtomicReference<Runnable> fault = new AtomicReference<>(() -> link.delay(Duration.ofSeconds(1)));
            afterTheCheck(service, () -> fault.getAndSet(() -> {}).run());
            assertThatThrownBy(() -> service.locks.run(
                            KEY,
                            () -> service.transactions.run(
                                    () -> service.jdbc.update("update counter set amount = 1 where id = 1"))))
                    .isInstanceOf(RuntimeException.class);
            direct.set(true);
            service.locked.joining(service::increment);
            assertThat(stored()).isEqualTo(2);
        }
    }

    @Test
    void aSessionThatNeverHearsOfItsClientsEndIsEndedSoThatTheKeyComesFree() {
        try (FaultProxy link = FaultProxy.to(server.port())) {
            Service service = behind(link, Backend.MEMORY, Access.JDBC);
            AtomicReference<Runnable> fault = new AtomicReference<>(link::blackHole);
            afterTheCheck(service, () -> fault.getAndSet(() -> {}).run());
            assertThatThrownBy(() -> service.locked.joining(service::increment)).isInstanceOf(RuntimeException.class);
            assertThatThrownBy(() -> service.locks.acquire(KEY, Duration.ofMillis(50)))
                    .isInstanceOf(KeyLockTimeoutException.class)
                    .hasMessageContaining("COMMIT");
            service.locks.run("another:1", () -> {});
            service.pool.getHikariConfigMXBean().setConnectionTimeout(1_000);
            direct.set(true);
            service.locked.joining(service::increment);
            assertThat(stored()).isOne();
        }
    }

    @ParameterizedTest
    @MethodSource("everyBackendAndAccess")
    void lockedListenersCommitUnderTheirKeyAndNeedNoSecondConnection(Backend backend, Access access) throws Exception {
        poolOptions = pool -> pool.setMaximumPoolSize(4);
        Service service = start(backend, access);
        fourCallers(meet -> service.inTransaction(() -> {
            service.read(1);
            meet.run();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    service.locks.run(KEY, () -> service.inTransaction(service::increment));
                }

                @Override
                public void afterCompletion(int status) {
                    service.locks.run(KEY, () -> service.inTransaction(service::increment));
                    service.locked.separately(service::increment);
                    assertThat(service.jdbc.queryForObject("select 1", Integer.class))
                            .isOne();
                    meet.run();
                }
            });
        }));
        assertThat(stored()).isEqualTo(12);
    }

    @ParameterizedTest
    @EnumSource
    void anAfterCommitCallbackMayEnterTheKeyThatItsTransactionKept(Backend backend) {
        poolOptions = pool -> pool.setMaximumPoolSize(1);
        Service service = start(backend, Access.JPA);
        service.inTransaction(() -> service.locked.joining(() -> service.increment()));
        service.inTransaction(() -> {
            service.locked.joining(service::increment);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    service.locked.separately(service::increment);
                }
            });
        });
        assertThat(stored()).isEqualTo(3);
    }

    private final AtomicBoolean direct = new AtomicBoolean();

    private static void underLock(Service service, LockSpec spec, Runnable work) {
        service.locks.call(spec, () -> {
            service.inTransaction(work);
            return 0;
        });
    }

    /** Its connections go through the link, until {@link #direct} is set. */
    private Service behind(FaultProxy link, Backend backend, Access access) {
        poolOptions = pool -> pool.setMinimumIdle(0);
        poolOptions = poolOptions.andThen(pool -> pool.setDataSource(new DriverManagerDataSource() {
            @Override
            public String getUrl() {
                String url = direct.get() ? server.jdbcUrl(schema) : server.jdbcUrl(schema, link.port());
                return url + (url.contains("?") ? "&" : "?")
                        + "sslMode=DISABLED&allowPublicKeyRetrieval=true&socketTimeout=500";
            }
        }));
        return start(backend, access);
    }

    /** Spring tells listeners in order, so this one hears of a commit after KeyLock has checked it. */
    private static void afterTheCheck(Service service, Runnable action) {
        ((ConfigurableTransactionManager) service.manager).addListener(new TransactionExecutionListener() {
            @Override
            public void beforeCommit(TransactionExecution transaction) {
                action.run();
            }
        });
    }
}
