package io.keylock.jdbc.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keylock.jdbc.DeadlockRetry;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds on every database. */
abstract class BulkInsertContract extends BulkScenario {
    private static final List<SkipReason> REASONS = List.of(SkipReason.values());
    private static final List<Policy> ONE_BAD = List.of(Policy.good(1), Policy.bad(2, SkipReason.NULL), Policy.good(3));

    boolean namesEveryColumn() {
        return true;
    }

    String widenName() {
        return "alter table policy modify name varchar(9) not null";
    }

    @Test
    void skipsForEachNamedReasonAndShowsNoValue() {
        List<Policy> rows = new ArrayList<>(List.of(Policy.good(0)));
        Arrays.stream(SkipReason.values()).forEach(reason -> rows.add(Policy.bad(123_456_780 + rows.size(), reason)));
        rows.add(Policy.good(1));

        BulkInsertResult result = insert(rows);

        assertThat(result.insertedCount()).isEqualTo(table().size()).isEqualTo(2);
        assertThat(result.skippedRows()).extracting(SkippedRow::reason).containsExactly(SkipReason.values());
        assertThat(result.skippedRows()).allMatch(skipped -> skipped.row() == rows.get(skipped.index()));
        assertThat(result.skippedRows().get(0).refusedBy().orElseThrow()).isEqualToIgnoringCase("name");
        assertThat(result.skippedSamples()).hasSize(5);
        assertThat(result.skippedSamples().get(0)).isEqualToIgnoringCase("row 1 (key ***81): null in name");
        assertThat(result + " " + result.skippedRows())
                .doesNotContain("secret", "777", "12345678")
                .containsIgnoringCase(namesEveryColumn() ? "too_long in name" : "too_long,")
                .containsIgnoringCase(namesEveryColumn() ? "out_of_range in months" : "out_of_range,")
                .containsIgnoringCase("primary")
                .containsIgnoringCase("has_parent")
                .containsIgnoringCase("lucky");
        assertThat(reported).containsExactly(result);
    }

    @Test
    void theTableEndsAsIfTheRowsHadBeenInsertedOneByOne() {
        for (long seed = 0; seed < 20; seed++) {
            List<Policy> rows = randomRows(new Random(seed));
            List<Integer> refused = IntStream.range(0, rows.size())
                    .filter(index -> catchThrowable(() -> insertOne(rows.get(index))) instanceof DataAccessException)
                    .boxed()
                    .toList();
            List<Map<String, Object>> expected = table();
            empty();

            BulkInsertResult result = seed % 2 == 0 ? insert(rows) : insertFiltered(rows);

            assertThat(table()).as("seed %d", seed).isEqualTo(expected);
            assertThat(result.skippedRows())
                    .as("seed %d", seed)
                    .map(SkippedRow::index)
                    .isEqualTo(refused);
            empty();
        }
    }

    @Test
    void thePreFilterRejectsWithoutSendingAndNeverWhatTheDatabaseWouldTake() {
        List<Policy> edges = new ArrayList<>();
        Stream.of(
                        "가".repeat(8),
                        "가".repeat(9),
                        "😀".repeat(4),
                        "😀".repeat(8),
                        "😀".repeat(9),
                        "12345678   ",
                        "12345678\t",
                        "")
                .forEach(name -> edges.add(Policy.named(edges.size(), name)));
        Stream.<Number>of(127, 128, -128, -129L, new BigDecimal("127.4"), new BigDecimal("127.5"), 127.4)
                .forEach(months -> edges.add(new Policy(edges.size(), "a", months, null, null, null)));
        Stream.of("99.99", "99.994", "99.995", "100", "-99.994", "-99.996", "1E-30")
                .forEach(premium -> edges.add(new Policy(edges.size(), "a", 1, new BigDecimal(premium), null, null)));
        List<Integer> refused =
                insert(edges).skippedRows().stream().map(SkippedRow::index).toList();
        empty();
        sent.clear();

        assertThat(insertFiltered(edges).skippedRows()).map(SkippedRow::index).isEqualTo(refused);
        assertThat(sent).map(Policy::id).doesNotContain(1, 4, 9, 11, 18, 20);
    }

    @Test
    void thePreFilterFollowsAChangedTable() {
        List<Policy> rows = List.of(Policy.named(1, "nine long"));
        assertThat(insertFiltered(rows).skippedCount()).isOne();

        jdbc.execute(widenName());

        assertThat(insertFiltered(rows).hasSkipped()).isFalse();
    }

    @Test
    void aPreFilterWithAWrongNameSaysSo() {
        for (PreFilter<Policy> filter :
                List.of(PreFilter.<Policy>forTable("polic'y"), Policy.FILTER.column("polic'y", Policy::id))) {
            assertThatThrownBy(() -> transactions.run(
                            () -> executor.execute("policy", ONE_BAD, this::insertAll, Policy::id, filter)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("polic'y");
        }
    }

    @Test
    void anyOtherFailureComesOutUnchangedAndNothingCommits() {
        assertThatThrownBy(() -> transactions.run(() -> {
                    assertThatThrownBy(() -> executor.execute(
                                    "policy",
                                    ONE_BAD,
                                    this::insertAll,
                                    row -> {
                                        insertOne(row);
                                        jdbc.execute("nonsense");
                                    },
                                    Policy::id))
                            .isInstanceOf(BadSqlGrammarException.class);
                }))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(table()).isEmpty();
    }

    @Test
    void needsATransactionThatCanCommit() {
        assertThatThrownBy(() -> executor.execute("policy", ONE_BAD, this::insertAll, Policy::id))
                .hasMessageContaining("@Transactional");

        Consumer<List<Policy>> swallowing = rows -> assertThatThrownBy(() -> transactions.run(() -> insertAll(rows)))
                .isInstanceOf(DataAccessException.class);
        assertThatThrownBy(() -> transactions.run(() -> executor.execute("policy", ONE_BAD, swallowing, Policy::id)))
                .hasMessageContainingAll("rollback-only", "JdbcTemplate")
                .hasNoCause();

        assertThat(table()).isEmpty();
    }

    @Test
    void aCallbackMayJoinTheTransaction() {
        Consumer<List<Policy>> transactional = rows -> transactions.run(() -> insertAll(rows));

        BulkInsertResult result =
                transactions.run(() -> executor.execute("policy", ONE_BAD, transactional, Policy::id));

        assertThat(result.insertedCount()).isEqualTo(table().size()).isEqualTo(2);
    }

    @Test
    void aCallbackThatWritesNothingTheSecondTimeFails() {
        Set<Policy> stored = new HashSet<>();
        Consumer<List<Policy>> once =
                rows -> rows.stream().filter(row -> !stored.contains(row)).forEach(row -> {
                    insertOne(row);
                    stored.add(row);
                });

        assertThatThrownBy(() -> transactions.run(() -> executor.execute("policy", ONE_BAD, once, Policy::id)))
                .hasMessageContaining("wrote nothing");
        assertThat(table()).isEmpty();
    }

    @Test
    void runningOutOfIdsIsNoRowsFault() {
        jdbc.execute("create table tiny (id tinyint auto_increment primary key, n int unique)");
        Consumer<List<Integer>> insert = all -> all.forEach(n -> jdbc.update("insert into tiny (n) values (?)", n));
        assertThat(transactions
                        .run(() -> executor.execute("tiny", List.of(127, 127), insert, n -> n))
                        .skippedCount())
                .isOne();
        assertThat(insert(List.of(Policy.good(Integer.MAX_VALUE), Policy.good(Integer.MAX_VALUE)))
                        .skippedCount())
                .isOne();
        jdbc.update("insert into tiny values (126, 0)");

        assertThatThrownBy(() -> transactions.run(() -> executor.execute("tiny", List.of(1, 2, 3), insert, n -> n)))
                .isInstanceOf(DataAccessException.class);
    }

    @Test
    void aLongListKeepsItsOrderAcrossBlocks() {
        List<Policy> rows =
                new ArrayList<>(IntStream.range(0, 1_100).mapToObj(Policy::good).toList());
        rows.set(1_020, Policy.bad(1_020, SkipReason.TOO_LONG));
        rows.set(1_050, new Policy(1_050, "child", 1, null, null, 3));
        assertThat(insert(rows).skippedRows()).map(SkippedRow::index).containsExactly(1_020);
        assertThat(table()).hasSize(1_099);
        assertThat(sent).map(Policy::id).contains(1_099);
    }

    @Test
    void theLimitFailsTheCallAndWhatIsRolledBackIsNotReported() {
        executor = BulkInsertSafeExecutor.builder(pool, manager)
                .maxSkippedRows(1)
                .keyMask(key -> "<" + key.length() + "\n>")
                .onSkipped(reported::add)
                .build();

        assertThatThrownBy(() -> transactions.run(() -> {
                    assertThat(insert(ONE_BAD).skippedCount()).isOne();
                    insert(ONE_BAD);
                }))
                .isInstanceOf(TooManySkippedRowsException.class)
                .hasMessageContainingAll("DUPLICATE=1", "<1?>");

        assertThat(table()).isEmpty();
        assertThat(reported).isEmpty();
    }

    @Test
    void aCallThatANestedTransactionUndidIsNotReported() {
        TransactionTemplate nested = new TransactionTemplate(manager);
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
        IntConsumer undone = id -> nested.executeWithoutResult(status -> {
            insert(List.of(Policy.bad(id, SkipReason.CHECK)));
            status.setRollbackOnly();
        });

        BulkInsertResult kept = transactions.run(() -> {
            undone.accept(8);
            BulkInsertResult result = nested.execute(status -> insert(ONE_BAD));
            undone.accept(9);
            return result;
        });

        assertThat(reported).containsExactly(kept);
    }

    @Test
    void aCallInsideACallbackIsReportedOnlyForTheAttemptThatStands() {
        Consumer<List<Integer>> notesWithPolicies = ids -> ids.forEach(id -> {
            insert(List.of(Policy.bad(id, SkipReason.NULL)));
            jdbc.update("insert into note values (?)", id);
        });

        transactions.run(() -> executor.execute("note", List.of(1, 2, 2), notesWithPolicies, id -> id));

        assertThat(reported).map(BulkInsertResult::entity).containsExactly("policy", "policy", "note");
    }

    @Test
    void everyListenerHearsOfACommitWhateverFailsAfterIt() {
        executor = BulkInsertSafeExecutor.builder(pool, manager)
                .onSkipped(result -> {
                    throw new IllegalStateException("listener");
                })
                .onSkipped(reported::add)
                .onSkipped(reported::add)
                .build();

        assertThatThrownBy(() -> transactions.run(() -> {
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                            throw new IllegalStateException("mail");
                        }
                    });
                    insert(ONE_BAD);
                }))
                .hasMessage("mail");

        assertThat(table()).hasSize(2);
        assertThat(reported).hasSize(2);
    }

    @Test
    void aDeadlockBehindABadRowOfTheSameBatchReachesTheRetry() {
        jdbc.update("insert into note values (0), (1)");
        Phaser bothHoldOne = new Phaser(2);
        AtomicInteger attempts = new AtomicInteger();
        IntConsumer crosswise =
                side -> transactions.withRetry(DeadlockRetry.builder().build()).run(() -> {
                    jdbc.queryForList("select id from note where id = ? for update", side);
                    if (attempts.incrementAndGet() <= 2) {
                        bothHoldOne.arriveAndAwaitAdvance();
                    }
                    executor.execute(
                            "policy",
                            List.of(side),
                            ids -> jdbc.batchUpdate(
                                    "insert into policy (id, name) values (?, case when ? then null else"
                                            + " (select 'a' from note where id = ? for update) end)",
                                    List.of(new Object[] {side, true, side}, new Object[] {side, false, 1 - side})),
                            id -> insertOne(Policy.good(id)),
                            id -> id);
                });

        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> crosswise.accept(1));
        crosswise.accept(0);
        other.join();

        assertThat(table()).hasSize(2);
    }

    @Test
    void aValueThatEndsTheDriversMessageIsNotTakenForAName() {
        BulkInsertResult result = transactions.run(() -> executor.execute(
                "note",
                List.of("x for column 'secret", "x for key 'secret"),
                ids -> ids.forEach(id -> jdbc.update("insert into note values (cast(? as decimal))", id)),
                String::length));

        assertThat(result.skippedCount()).isEqualTo(2);
        assertThat(result.toString()).doesNotContain("secret");
    }

    @Test
    void aRowWhoseKeyCannotBeReadIsStillOnlySkipped() {
        BulkInsertResult result = transactions.run(() -> executor.execute(
                "policy", ONE_BAD, this::insertAll, row -> row.name().length()));

        assertThat(result.skippedRows()).map(SkippedRow::maskedKey).containsExactly("unknown");
    }

    @Test
    void underJpaPendingEntitiesAreFlushedFirstAndEntitiesInCallbacksAreRefused() {
        LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
        factory.setDataSource(pool);
        factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        factory.setManagedTypes(PersistenceManagedTypes.of(Note.class.getName()));
        factory.afterPropertiesSet();
        use(new JpaTransactionManager(factory.getObject()));
        EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory.getObject());

        transactions.run(() -> {
            entities.persist(new Note(1));
            executor.execute(
                    "policy",
                    ONE_BAD,
                    rows -> {
                        entities.flush();
                        insertAll(rows);
                    },
                    Policy::id);
        });
        assertThatThrownBy(() -> transactions.run(() -> executor.execute(
                        "note", List.of(2, 1), ids -> ids.forEach(id -> entities.persist(new Note(id))), id -> id)))
                .hasMessageContaining("EntityManager");

        assertThat(table()).hasSize(2);
        assertThat(jdbc.queryForList("select id from note", Integer.class)).containsExactly(1);
        factory.destroy();
    }

    /** Duplicates and references among the rows make the outcome depend on their order. */
    private static List<Policy> randomRows(Random random) {
        int count = random.nextInt(120);
        double badShare = Math.pow(random.nextDouble(), 3);
        List<Policy> rows = new ArrayList<>();
        for (int id = 0; id < count; id++) {
            if (random.nextDouble() >= badShare) {
                rows.add(Policy.named(id, "n" + id));
            } else if (random.nextBoolean()) {
                rows.add(Policy.bad(id, REASONS.get(random.nextInt(REASONS.size()))));
            } else {
                rows.add(new Policy(random.nextInt(count), "r" + id, 1, null, null, random.nextInt(count)));
            }
        }
        return rows;
    }
}
