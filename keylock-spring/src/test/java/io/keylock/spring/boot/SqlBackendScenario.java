package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockUnavailableException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.spring.Idempotent;
import io.keylock.spring.KeyLocked;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Two instances of a Boot application on one schema, one with JDBC and one with JPA, each with a pool of one. */
@ExtendWith(OutputCaptureExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SqlBackendScenario {
    private static final String NO_JPA =
            "spring.autoconfigure.exclude=" + HibernateJpaAutoConfiguration.class.getName();

    private final String backend;
    private final String description;
    private final String[] connection;
    private ConfigurableApplicationContext jdbc;
    private ConfigurableApplicationContext jpa;

    @EnableAutoConfiguration(excludeName = "org.springframework.boot.autoconfigure.r2dbc.R2dbcAutoConfiguration")
    static class Application {}

    @Entity(name = "tally")
    static class Tally {
        @Id
        int id;

        int total;
    }

    static class Tallies {
        @KeyLocked(type = "tally", key = "#id", timeout = "60s")
        @Transactional
        public void change(int id, Runnable change) {
            change.run();
        }
    }

    static class IdempotentChanges {
        @KeyLocked(type = "tally", key = "#id", timeout = "60s")
        @Idempotent(type = "change", key = "#request", fingerprint = "#id")
        @Transactional
        public int changeOnce(String request, int id, IntSupplier change) {
            return change.getAsInt();
        }
    }

    /** The description is how the start-up line names the backend. */
    SqlBackendScenario(String backend, String description, String url, String username, String password) {
        this.backend = backend;
        this.description = description;
        this.connection = new String[] {
            "spring.datasource.url=" + url,
            "spring.datasource.username=" + username,
            "spring.datasource.password=" + password
        };
    }

    /** A query that counts the locks of the session that runs it. */
    abstract String locksOfSession();

    @BeforeAll
    void startInstances() throws Exception {
        jdbc = start(NO_JPA);
        jpa = start();
        sql(jdbc).execute("CREATE TABLE tally (id INT PRIMARY KEY, total INT NOT NULL)");
    }

    @AfterAll
    void stopInstances() {
        jpa.close();
        jdbc.close();
    }

    @BeforeEach
    void reset() {
        sql(jdbc).update("DELETE FROM tally");
        sql(jdbc).update("INSERT INTO tally VALUES (1, 0), (2, 0)");
    }

    @AfterEach
    void leavesNothingBehind() {
        for (ConfigurableApplicationContext instance : List.of(jdbc, jpa)) {
            assertThat(locks(instance).heldKeys()).isEmpty();
            assertThat(instance.getBean(HikariDataSource.class)
                            .getHikariPoolMXBean()
                            .getActiveConnections())
                    .isZero();
            assertThat(sql(instance).queryForObject(locksOfSession(), Integer.class))
                    .isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keepsOtherInstancesOutUntilTheCallersTransactionCommits(boolean withJpa) {
        ConfigurableApplicationContext holder = withJpa ? jpa : jdbc;
        ConfigurableApplicationContext rival = withJpa ? jdbc : jpa;

        holder.getBean(TransactionSection.class).run(() -> {
            increment(holder);
            assertThat(isFree(rival)).isFalse();
        });

        assertThat(isFree(rival)).isTrue();
        assertThat(total(1)).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rollsBackAndReleasesWhenTheMethodThrows(boolean withJpa) {
        ConfigurableApplicationContext instance = withJpa ? jpa : jdbc;
        RuntimeException failure = new IllegalStateException();

        assertThatThrownBy(() -> instance.getBean(Tallies.class).change(1, () -> {
                    sql(instance).update("UPDATE tally SET total = 7");
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(total(1)).isZero();
    }

    @Test
    void losesNoUpdateBetweenInstances() throws Exception {
        List<Callable<Object>> calls = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            calls.add(Executors.callable(() -> increment(jdbc)));
            calls.add(Executors.callable(() -> increment(jpa)));
            calls.add(Executors.callable(() -> inView(() -> increment(jpa))));
        }
        ExecutorService threads = Executors.newFixedThreadPool(6);
        try {
            for (Future<Object> call : threads.invokeAll(calls)) {
                call.get();
            }
        } finally {
            threads.shutdownNow();
        }

        assertThat(total(1)).isEqualTo(90);
    }

    @Test
    void locksOnTheConnectionOfAViewThatHasLoadedAnEntity() {
        inView(() -> {
            Tally loaded = entities().find(Tally.class, 2);

            jpa.getBean(Tallies.class).change(1, () -> {
                loaded.total = 5;
                assertThat(isFree(jdbc)).isFalse();
            });
            assertThat(isFree(jdbc)).isTrue();
            increment(jpa);
        });

        assertThat(List.of(total(1), total(2))).containsExactly(1, 5);
    }

    @Test
    void keepsHikarisInjectionBindingAndMetrics() {
        MeterRegistry meters = jpa.getBean(MeterRegistry.class);

        jpa.getBean(Tallies.class).change(1, () -> {
            assertThat(meters.get("hikaricp.connections.max").gauge().value()).isOne();
            assertThat(meters.get("jdbc.connections.active").gauge().value()).isOne();
        });

        assertThat(jpa.getBean(HikariDataSource.class).getMaximumPoolSize()).isOne();
    }

    @Test
    void keepsNamespacesApart(CapturedOutput output) {
        try (ConfigurableApplicationContext other = start(NO_JPA, "keylock." + backend + ".namespace=other")) {
            jdbc.getBean(Tallies.class)
                    .change(1, () -> assertThat(isFree(other)).isTrue());
        }

        assertThat(output).contains("'keyLockManager' uses " + description, "the namespace 'other'");
    }

    @Test
    void letsAHolderCommitBeforeThePoolCloses() throws InterruptedException {
        ConfigurableApplicationContext closing = start(NO_JPA);
        KeyLockManager locks = locks(closing);
        JdbcTemplate sql = sql(closing);
        HikariDataSource pool = closing.getBean(HikariDataSource.class);
        Thread closer = new Thread(closing::close);

        closing.getBean(Tallies.class).change(1, () -> {
            closer.start();
            await().untilAsserted(() -> assertThatThrownBy(
                            () -> locks.acquire("tally:1", Duration.ZERO).close())
                    .isInstanceOf(KeyLockUnavailableException.class));
            sql.update("UPDATE tally SET total = 3");
        });
        closer.join();

        assertThat(pool.isClosed()).isTrue();
        assertThat(total(1)).isEqualTo(3);
    }

    @Test
    void createsTheIdempotencyTableOnRequest() {
        try (ConfigurableApplicationContext other = start(NO_JPA, "keylock.idempotency.initialize-schema=always")) {
            other.getBean(IdempotentSection.class);
        }

        assertThat(sql(jdbc).queryForList("SELECT * FROM keylock_idempotency")).isEmpty();
    }

    @Test
    void failsEvenALazyStartWhenItCannotConnect() {
        assertThatThrownBy(() -> application(
                                NO_JPA, "spring.main.lazy-initialization=true", "spring.datasource.password=wrong")
                        .run())
                .hasMessageContainingAll("could not connect", "'dataSource'");
    }

    @Test
    void anIdempotentMethodRunsOnceAmongInstances() {
        IntSupplier change = () -> {
            sql(jdbc).update("UPDATE tally SET total = total + 7 WHERE id = 1");
            return total(1);
        };
        IdempotentChanges first = jdbc.getBean(IdempotentChanges.class);

        assertThatThrownBy(() -> first.changeOnce("주문", 1, () -> Math.addExact(change.getAsInt(), Integer.MAX_VALUE)))
                .isInstanceOf(ArithmeticException.class);
        assertThat(first.changeOnce("주문", 1, change)).isEqualTo(7);
        assertThat(jpa.getBean(IdempotentChanges.class).changeOnce("주문", 1, change))
                .isEqualTo(7);
        assertThatThrownBy(() -> first.changeOnce("주문", 2, change)).isInstanceOf(IdempotencyConflictException.class);
        assertThat(total(1)).isEqualTo(7);
    }

    private ConfigurableApplicationContext start(String... properties) {
        return application(properties).sources(IdempotentChanges.class).run();
    }

    private SpringApplicationBuilder application(String... properties) {
        return new SpringApplicationBuilder(Application.class, Tallies.class)
                .web(WebApplicationType.NONE)
                .properties("keylock.backend=" + backend, "spring.datasource.hikari.maximum-pool-size=1")
                .properties("keylock.idempotency.initialize-schema=always")
                .properties(connection)
                .properties(properties);
    }

    private void increment(ConfigurableApplicationContext instance) {
        instance.getBean(Tallies.class).change(1, () -> {
            if (instance.equals(jpa)) {
                entities().find(Tally.class, 1).total++;
            } else {
                sql(jdbc).update("UPDATE tally SET total = ? WHERE id = 1", total(1) + 1);
            }
        });
    }

    /** What Spring's open-in-view interceptor does around a request. */
    private void inView(Runnable request) {
        EntityManagerFactory factory = jpa.getBean(EntityManagerFactory.class);
        try (EntityManager session = factory.createEntityManager()) {
            TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
            request.run();
        } finally {
            TransactionSynchronizationManager.unbindResource(factory);
        }
    }

    private static boolean isFree(ConfigurableApplicationContext instance) {
        return CompletableFuture.supplyAsync(() -> {
                    var lock = locks(instance).tryAcquire("tally:1", Duration.ZERO);
                    lock.ifPresent(KeyLock::close);
                    return lock.isPresent();
                })
                .join();
    }

    private int total(int id) {
        return sql(jdbc).queryForObject("SELECT total FROM tally WHERE id = ?", Integer.class, id);
    }

    private EntityManager entities() {
        return SharedEntityManagerCreator.createSharedEntityManager(jpa.getBean(EntityManagerFactory.class));
    }

    private static JdbcTemplate sql(ConfigurableApplicationContext instance) {
        return instance.getBean(JdbcTemplate.class);
    }

    private static KeyLockManager locks(ConfigurableApplicationContext instance) {
        return instance.getBean(KeyLockManager.class);
    }
}
