package io.keylock.jdbc.idempotent;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLockTimeoutException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;

/** What holds on every database. Each section stands for one instance of an application. */
abstract class IdempotentSectionContract {
    static final String KEY = "order:1";

    final HikariDataSource pool = new HikariDataSource();
    final JdbcTemplate jdbc = new JdbcTemplate(pool);
    final JdbcTransactionManager manager = new JdbcTransactionManager(pool);
    final TransactionSection transactions = new SpringTransactionSection(manager);
    final ExecutorService threads = Executors.newCachedThreadPool();
    final IdempotentSection once = instance().build();

    abstract String script();

    abstract int blockedInDatabase();

    @BeforeEach
    void createTables() {
        new ResourceDatabasePopulator(new ClassPathResource(script(), IdempotentSection.class)).execute(pool);
        jdbc.execute("create table effect (id char(36) primary key)");
    }

    @AfterEach
    void everyConnectionIsBack() throws InterruptedException {
        threads.shutdownNow();
        assertThat(threads.awaitTermination(30, SECONDS)).isTrue();
        assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
        pool.close();
    }

    @Test
    void concurrentDuplicatesOnSeveralInstancesAllGetTheOneAnswer() throws Exception {
        List<IdempotentSection> instances =
                List.of(once, instance().build(), instance().build());
        for (int order = 0; order < 10; order++) {
            String key = "order:" + order;
            List<Future<String>> answers = new ArrayList<>();
            for (int caller = 0; caller < 24; caller++) {
                IdempotentSection section = instances.get(caller % 3);
                answers.add(threads.submit(() -> section.run(key, "same", this::effect)));
            }
            for (Future<String> answer : answers) {
                assertThat(answer.get()).isEqualTo(answers.get(0).get());
            }
        }
        assertThat(count("effect")).isEqualTo(10);
    }

    @Test
    void whenTheFirstClaimantRollsBackNoOtherCallerSeesTheDeadlock() throws Exception {
        List<Future<String>> answers = new ArrayList<>();

        assertThatThrownBy(() -> once.run(KEY, "same", (Supplier<String>) () -> {
                    effect();
                    for (int i = 0; i < 4; i++) {
                        answers.add(threads.submit(() -> instance().build().run(KEY, "same", this::effect)));
                    }
                    await().until(() -> blockedInDatabase() == 4);
                    throw new IllegalStateException("out of stock");
                }))
                .hasMessage("out of stock");

        for (Future<String> answer : answers) {
            assertThat(answer.get()).isEqualTo(answers.get(0).get());
        }
        assertThat(count("effect")).isOne();
    }

    @Test
    void anotherRequestUnderTheKeyIsAConflict() {
        once.run(KEY, "a", this::effect);

        for (String other : List.of("A", "a ", "", "á")) {
            assertThatThrownBy(() -> once.run(KEY, other, this::effect))
                    .isInstanceOf(IdempotencyConflictException.class);
        }
        assertThat(count("effect")).isOne();
    }

    @Test
    void keysCompareExactlyWhateverTheirLength() {
        String long1 = "x".repeat(100_000);
        List<String> keys =
                List.of("a", "A", "a ", "가", "😀", "😁", "\ud800", "?", "' or 1=1 --", long1 + "1", long1 + "2");

        keys.forEach(key -> once.run(key, long1, this::effect));
        keys.forEach(key -> once.run(key, long1, this::effect));

        assertThat(count("effect")).isEqualTo(keys.size());
    }

    @Test
    void replaysNullEmptyAndAnyTypeAsTheyWere() {
        ResultCodec<UUID> ids = ResultCodec.text(UUID::toString, UUID::fromString);
        UUID id = once.run("id:1", "", ids, UUID::randomUUID);
        once.run("null:1", "", () -> (String) null);
        once.run("empty:1", "", () -> "");
        once.run("text:1", "", () -> "예약 😀\0");

        assertThat(once.run("id:1", "", ids, UUID::randomUUID)).isEqualTo(id);
        assertThat(once.run("null:1", "", this::effect)).isNull();
        assertThat(once.run("empty:1", "", this::effect)).isEmpty();
        assertThat(once.run("text:1", "", this::effect)).isEqualTo("예약 😀\0");
    }

    @Test
    void aResultThatCannotBeReplayedIsRefusedAndRolledBack() {
        IdempotentSection small = instance().maxResultBytes(36).build();

        assertThatThrownBy(() -> small.run(KEY, "", () -> effect() + "!")).hasMessageContaining("37 bytes");
        assertThatThrownBy(() -> small.run(KEY, "", () -> effect().substring(9) + "\ud83d"))
                .hasMessageContaining("surrogate");

        assertThat(count("effect") + count("keylock_idempotency")).isZero();
        assertThat(small.run(KEY, "", this::effect)).hasSize(36);
    }

    @Test
    void joinsTheCallersTransactionAndSharesItsFate() {
        assertThatThrownBy(() -> transactions.run(() -> {
                    assertThat(once.run(KEY, "", this::effect)).isEqualTo(once.run(KEY, "", this::effect));
                    assertThatThrownBy(() -> once.run("order:2", "", () -> once.run("order:2", "", this::effect)))
                            .hasMessageContaining("its own body");
                }))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(count("effect") + count("keylock_idempotency")).isZero();
    }

    @Test
    void aClaimWithNoResultReplaysAsNullOnceItsOperationHasOne() {
        once.run(KEY, "", () -> {});

        assertThat(once.run(KEY, "", ResultCodec.text(Object::toString, Long::valueOf), () -> 1L))
                .isNull();
    }

    @Test
    void aDeadlockInTheBodyIsNotRepeated() {
        AtomicInteger runs = new AtomicInteger();

        assertThatThrownBy(() -> once.run(KEY, "", (Runnable) () -> {
                    runs.incrementAndGet();
                    throw new CannotAcquireLockException("deadlock");
                }))
                .isInstanceOf(CannotAcquireLockException.class);

        assertThat(runs).hasValue(1);
    }

    @Test
    void aBodyThatOutlivesItsTransactionCommitsNothing() {
        assertThatThrownBy(() -> once.run(KEY, "", () -> {
                    jdbc.execute("rollback");
                    return effect();
                }))
                .hasMessageContaining("is gone");

        assertThat(count("effect")).isZero();
    }

    @Test
    void aFailureAfterAnImplicitCommitLeavesTheKeyFree() {
        Runnable fail = () -> {
            throw new IllegalStateException("out of stock");
        };
        assertThatThrownBy(() -> once.run(KEY, "", () -> {
                    jdbc.execute("truncate table effect");
                    fail.run();
                }))
                .hasMessage("out of stock");
        assertThatThrownBy(() -> transactions.run(() -> {
                    once.run(KEY, "", () -> jdbc.execute("create table other (id int)"));
                    effect();
                    fail.run();
                }))
                .hasMessage("out of stock");

        assertThat(count("effect") + count("keylock_idempotency")).isZero();
        assertThat(once.run(KEY, "", () -> "ran")).isEqualTo("ran");
    }

    @Test
    void aDuplicateWaitsForABodyThatHasCommittedItsClaim() {
        IdempotentSection hasty = instance().waitTimeout(Duration.ofMillis(100)).build();
        List<CompletableFuture<String>> patient = new ArrayList<>();

        String answer = once.run(KEY, "", () -> {
            jdbc.execute("truncate table effect");
            patient.add(elsewhere(() -> instance().build().run(KEY, "", this::effect)));
            assertThatThrownBy(elsewhere(() -> hasty.run(KEY, "", this::effect))::join)
                    .hasCauseInstanceOf(KeyLockTimeoutException.class);
            return effect();
        });

        assertThat(patient.get(0).join()).isEqualTo(answer);
        assertThat(count("effect")).isOne();
    }

    @Test
    void aDuplicatesWaitIsBoundedAndBlocksNoOtherKey() throws Exception {
        IdempotentSection here = instance().waitTimeout(Duration.ofMillis(200)).build();
        IdempotentSection there = instance().waitTimeout(Duration.ofMillis(200)).build();

        here.run(KEY, "", () -> {
            for (IdempotentSection section : List.of(here, there)) {
                assertThatThrownBy(elsewhere(() -> section.run(KEY, "", this::effect))::join)
                        .hasCauseInstanceOf(KeyLockTimeoutException.class);
            }
        });
        transactions.run(() -> {
            once.run(KEY, "", this::effect);
            for (int order = 2; order < 22; order++) {
                String key = "order:" + order;
                elsewhere(() -> there.run(key, "", this::effect)).join();
            }
        });

        assertThat(count("effect")).isEqualTo(20);
    }

    @Test
    void purgesOldClaimsAndOnlyThose() {
        transactions.run(() -> {
            for (int order = 0; order < 450; order++) {
                once.run("old:" + order, "", () -> "");
            }
        });
        jdbc.update("update keylock_idempotency set created_at = created_at - 7200000");
        String kept = once.run(KEY, "", this::effect);

        assertThat(once.purge(Duration.ofSeconds(Long.MAX_VALUE))).isZero();
        assertThat(once.purge(Duration.ofHours(1))).isEqualTo(450);

        assertThat(once.run(KEY, "", this::effect)).isEqualTo(kept);
        assertThat(once.run("old:1", "another", () -> "again")).isEqualTo("again");
    }

    /** The digests were computed from the documented format by another implementation. */
    @Test
    void replaysARowOfFormatOne() {
        jdbc.update(
                "insert into keylock_idempotency (key_digest, fingerprint_digest, claimant, result, created_at)"
                        + " values ('daf434126b89c66478bce2882417a5e0', 'f0d694a45b61801b3985886e6e8a9436', null, ?, 0)",
                (Object) HexFormat.of().parseHex("ec9888ec95bd"));

        assertThat(once.run(KEY, "sku-1 x 2", this::effect)).isEqualTo("예약");
    }

    @Test
    void wrongWiringIsRefusedWithTheRemedy() {
        assertThatThrownBy(() -> IdempotentSection.builder(new DelegatingDataSource(pool), manager)
                        .build()
                        .run(KEY, "", this::effect))
                .hasMessageContaining("DataSource that its transaction manager uses");

        jdbc.execute("drop table keylock_idempotency");

        assertThatThrownBy(() -> once.run(KEY, "", this::effect))
                .hasMessageContaining("io/keylock/jdbc/idempotent/schema-")
                .hasRootCauseInstanceOf(SQLException.class);
    }

    final IdempotentSection.Builder instance() {
        return IdempotentSection.builder(pool, manager);
    }

    final CompletableFuture<String> elsewhere(Supplier<String> work) {
        return CompletableFuture.supplyAsync(work, threads);
    }

    final String effect() {
        String id = UUID.randomUUID().toString();
        jdbc.update("insert into effect values (?)", id);
        return id;
    }

    final int count(String table) {
        return jdbc.queryForObject("select count(*) from " + table, Integer.class);
    }
}
