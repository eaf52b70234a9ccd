package io.keylock.jdbc.idempotent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keylock.KeyLockTimeoutException;
import io.keylock.jdbc.DeadlockRetry;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.jdbc.transaction.OldSnapshots;
import io.keylock.testkit.server.PostgreSqlServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.support.TransactionTemplate;

class PostgreSqlIdempotentSectionIT {
    private static final PostgreSqlServer SERVER = PostgreSqlServer.shared();
    private static final String DATABASE = SERVER.newDatabase();
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    @Nested
    class ReadCommitted extends OnPostgreSql {
        ReadCommitted() {
            super("TRANSACTION_READ_COMMITTED", "");
        }
    }

    @Nested
    class RepeatableRead extends OnPostgreSql {
        RepeatableRead() {
            super("TRANSACTION_REPEATABLE_READ", "&autosave=always");
        }
    }

    @Nested
    class Serializable extends OnPostgreSql {
        Serializable() {
            super("TRANSACTION_SERIALIZABLE", "");
        }
    }

    abstract static class OnPostgreSql extends IdempotentSectionContract {
        private static final String WAITING = "pg_locks where not granted and locktype = 'transactionid'";

        private final boolean keepsOneSnapshot;

        OnPostgreSql(String isolation, String options) {
            String schema = "claims_" + SCHEMAS.incrementAndGet();
            keepsOneSnapshot = !isolation.endsWith("COMMITTED");
            pool.setJdbcUrl(SERVER.jdbcUrl(DATABASE) + "&currentSchema=" + schema + options);
            pool.setUsername(SERVER.username());
            pool.setPassword(SERVER.password());
            pool.setTransactionIsolation(isolation);
            // It keeps its minimum of idle connections. With none, HikariCP now and then fails to grow for one of
            // several waiters.
            pool.setConnectionInitSql("set lock_timeout = '77s'");
            jdbc.execute("create schema " + schema);
        }

        @Override
        String script() {
            return "schema-postgresql.sql";
        }

        @Override
        int blockedInDatabase() {
            return count(WAITING);
        }

        @Test
        void aTimeoutLeavesTheCallersTransactionUsableAndItsSettingAsItWas() {
            IdempotentSection hasty = instance().waitTimeout(Duration.ZERO).build();
            TransactionTemplate caller = new TransactionTemplate(manager);

            once.run(KEY, "", () -> {
                assertThat(lockTimeout()).isEqualTo("77s");
                return elsewhere(() -> caller.execute(status -> {
                            jdbc.execute("set local lock_timeout = '55s'");
                            hasty.run("order:2", "", this::effect);
                            assertThatThrownBy(() -> hasty.run(KEY, "", this::effect))
                                    .isInstanceOf(KeyLockTimeoutException.class);
                            assertThat(count("effect")).isOne();
                            assertThat(lockTimeout()).isEqualTo("55s");
                            status.setRollbackOnly();
                            return "";
                        }))
                        .join();
            });

            assertThat(lockTimeout()).isEqualTo("77s");
        }

        @Test
        void aCallersTransactionThatBeginsWithTheClaimGetsTheWinnersAnswer() {
            List<CompletableFuture<String>> loser = new ArrayList<>();

            String winner = once.run(KEY, "", () -> {
                loser.add(elsewhere(
                        () -> transactions.run(() -> instance().build().run(KEY, "", this::effect))));
                await().until(() -> blockedInDatabase() == 1);
                return effect();
            });

            assertThat(loser.get(0).join()).isEqualTo(winner);
        }

        @Test
        void aCallerWhoseSnapshotIsOlderThanTheWinnerGetsItsAnswerThroughARetry() {
            List<String> winners = new ArrayList<>();

            String answer = new SpringTransactionSection(manager)
                    .withRetry(DeadlockRetry.builder().build())
                    .run(() -> {
                        count("effect");
                        winners.add(
                                elsewhere(() -> once.run(KEY, "", this::effect)).join());
                        return once.run(KEY, "", this::effect);
                    });

            assertThat(winners).containsOnly(answer).hasSize(keepsOneSnapshot ? 2 : 1);
        }

        @Test
        void distinctKeysNeverConflict() {
            Phaser allHaveStoredOne = new Phaser(3);

            IntStream.range(0, 3)
                    .mapToObj(order -> elsewhere(() -> transactions.run(() -> {
                        try {
                            once.run("order:" + order, "", this::effect);
                        } finally {
                            allHaveStoredOne.arriveAndAwaitAdvance();
                        }
                        return once.run("payment:" + order, "", this::effect);
                    })))
                    .toList()
                    .forEach(CompletableFuture::join);

            assertThat(count("effect")).isEqualTo(6);
        }

        @Test
        void aReplayHoldsUpNeitherAnotherReplayNorThePurge() {
            String answer = once.run(KEY, "", this::effect);
            jdbc.update("update keylock_idempotency set created_at = 0");

            transactions.run(() -> {
                once.run(KEY, "", this::effect);
                assertThat(elsewhere(() -> instance().build().run(KEY, "", this::effect))
                                .join())
                        .isEqualTo(answer);
                assertThat(elsewhere(() -> "" + once.purge(Duration.ZERO)).join())
                        .isEqualTo("1");
            });

            assertThat(once.run(KEY, "", () -> "again")).isEqualTo("again");
        }

        @Test
        void theClaimsSnapshotCountsAgainstAKeyThatTheBodyTakes() {
            once.run(KEY, "", () -> {
                assertThat(OldSnapshots.now() != null).isEqualTo(keepsOneSnapshot);
            });
        }

        @Test
        void aCancelledClaimIsNoTimeout() {
            once.run(KEY, "", () -> {
                CompletableFuture<String> duplicate =
                        elsewhere(() -> instance().build().run(KEY, "", this::effect));
                await().pollInSameThread().until(() -> blockedInDatabase() == 1);
                jdbc.execute("select pg_cancel_backend(pid) from " + WAITING);

                assertThatThrownBy(duplicate::join).hasCauseInstanceOf(TransientDataAccessResourceException.class);
            });
        }

        private String lockTimeout() {
            return jdbc.queryForObject("show lock_timeout", String.class);
        }
    }
}
