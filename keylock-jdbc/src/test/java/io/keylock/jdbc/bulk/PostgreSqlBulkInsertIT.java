package io.keylock.jdbc.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.testkit.server.PostgreSqlServer;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

class PostgreSqlBulkInsertIT {
    private static final PostgreSqlServer SERVER = PostgreSqlServer.shared();
    private static final String DATABASE = SERVER.newDatabase();
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    @Nested
    class RowByRowBatches extends OnPostgreSql {
        RowByRowBatches() {
            super(false);
        }
    }

    @Nested
    class RewrittenBatches extends OnPostgreSql {
        RewrittenBatches() {
            super(true);
        }
    }

    abstract static class OnPostgreSql extends BulkInsertContract {
        OnPostgreSql(boolean rewrite) {
            String schema = "bulk_" + SCHEMAS.incrementAndGet();
            pool.setJdbcUrl(SERVER.jdbcUrl(DATABASE) + "&stringtype=unspecified&currentSchema=" + schema
                    + "&reWriteBatchedInserts=" + rewrite);
            pool.setUsername(SERVER.username());
            pool.setPassword(SERVER.password());
            pool.setMinimumIdle(0);
            jdbc.execute("create schema " + schema + "; create domain tinyint as numeric(2)");
        }

        @Override
        boolean namesEveryColumn() {
            return false;
        }

        /** The filter is ignored here, and the database refuses the same rows. */
        @Test
        @Override
        void thePreFilterRejectsWithoutSendingAndNeverWhatTheDatabaseWouldTake() {
            assertThat(insertFiltered(List.of(Policy.named(0, "12345678   "), Policy.named(1, "123456789")))
                            .skippedRows())
                    .map(SkippedRow::index)
                    .containsExactly(1);
        }

        @Test
        @Override
        void aPreFilterWithAWrongNameSaysSo() {
            BulkInsertResult ignoringIt = transactions.run(() -> executor.execute(
                    "policy", List.of(Policy.good(1)), this::insertAll, Policy::id, PreFilter.forTable("other")));

            assertThat(ignoringIt.insertedCount()).isOne();
        }

        @Override
        String widenName() {
            return "alter table policy alter name type varchar(9)";
        }

        @Test
        @Override
        void runningOutOfIdsIsNoRowsFault() {
            jdbc.execute("create table tiny (id int generated always as identity (maxvalue 2), n int)");

            assertThatThrownBy(() -> batch("insert into tiny (n) values (?)", 1, 2, 3))
                    .isInstanceOf(DataAccessException.class);
        }

        @Test
        void aFaultOfTheStatementOrATriggerIsNoRowsFault() {
            jdbc.execute("create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;"
                    + " create trigger refuse before insert on note for each row execute function refuse()");

            for (String sql : List.of(
                    "insert into policy (id) values (?)",
                    "insert into policy (id, name) values (?, ?)",
                    "insert into policy (id, name, starts) values (1, 'a', ?)",
                    "insert into note values (?)")) {
                assertThatThrownBy(() -> batch(sql, 1, 2), sql).isInstanceOf(DataAccessException.class);
            }
        }

        @Test
        void skipsForItsOwnKindsOfErrorAndShowsNoValue() {
            jdbc.execute("create table span (during int4range, constraint apart exclude using gist (during with &&))");

            BulkInsertResult result = batch("insert into span values (?)", "[1,777)", "[5,777)", "secret", "secret\0");

            assertThat(result.skippedRows())
                    .map(SkippedRow::reason)
                    .containsExactly(SkipReason.CHECK, SkipReason.WRONG_VALUE, SkipReason.WRONG_VALUE);
            assertThat(result.toString()).contains("apart").doesNotContain("secret", "777");
        }

        @Test
        void aValueThatIsTooLongForItsIndexIsSkipped() {
            jdbc.execute("create table word (spelling text primary key)");
            String incompressible = new BigInteger(20_000, new Random(1)).toString(36);

            assertThat(batch("insert into word values (?)", "a", incompressible).skippedRows())
                    .map(SkippedRow::reason)
                    .containsExactly(SkipReason.TOO_LONG);
        }

        @Test
        void skipsARowThatBreaksADeferredConstraintButNotOneWhoseParentComesLater() {
            // An earlier call's finding that nothing is deferred must not outlive it.
            insert(List.of(Policy.good(1)));
            empty();
            jdbc.execute("alter table policy alter constraint has_parent deferrable initially deferred");
            List<Policy> rows = List.of(
                    childOf(3, 1),
                    Policy.bad(2, SkipReason.FOREIGN_KEY),
                    childOf(5, 3),
                    Policy.good(4),
                    Policy.good(5));

            assertThat(insert(rows).skippedRows()).map(SkippedRow::index).containsExactly(1);
            assertThat(table()).hasSize(4);
        }

        @Test
        void leavesDeferredConstraintsDeferredAndBlamesNoRowForTheCallersOwn() {
            jdbc.execute("alter table policy alter constraint has_parent deferrable initially deferred");

            transactions.run(() -> {
                assertThat(insert(List.of(Policy.good(1))).hasSkipped()).isFalse();
                insertOne(childOf(9, 2));
                assertThat(insert(List.of(Policy.good(3))).hasSkipped()).isFalse();
                insertOne(Policy.good(9));
            });

            assertThat(table()).hasSize(4);
        }

        private Policy childOf(int parent, int id) {
            return new Policy(id, "child" + id, 1, null, null, parent);
        }

        @Test
        void manyBadRowsDoNotOverflowTheSubtransactionCache() {
            assertThat(insert(everyOtherADuplicate()).skippedCount()).isEqualTo(200);

            // A row's xmin is the subtransaction that wrote it.
            assertThat(jdbc.queryForObject("select count(distinct xmin::text) from policy", Integer.class))
                    .isLessThan(50);
            assertThat(table()).hasSize(200);
        }

        @Test
        void aRowThatAnotherTransactionTakesDuringAMergeIsSkipped() {
            AtomicInteger sightings = new AtomicInteger();
            List<Policy> rows = new ArrayList<>(everyOtherADuplicate());
            Consumer<Policy> overtaken = row -> {
                if (row.id() == 20 && sightings.incrementAndGet() == 3) {
                    CompletableFuture.runAsync(() -> insertOne(Policy.named(20, "other")))
                            .join();
                }
                insertOne(row);
            };

            BulkInsertResult result =
                    transactions.run(() -> executor.execute("policy", rows, this::insertAll, overtaken, Policy::id));

            assertThat(result.skippedCount()).isEqualTo(201);
            assertThat(table()).hasSize(200);
        }

        @Test
        void savepointsDoNotPileUpInTheLockTable() {
            Consumer<List<Integer>> counting = ids -> {
                ids.forEach(id -> jdbc.update("insert into note values (?)", id));
                assertThat(jdbc.queryForObject(
                                "select count(*) from pg_locks where locktype = 'transactionid' and pid = pg_backend_pid()",
                                Integer.class))
                        .isLessThan(5);
            };
            List<Integer> ids = IntStream.range(0, 40).mapToObj(i -> i / 2).toList();

            assertThat(transactions
                            .run(() -> executor.execute("note", ids, counting, id -> id))
                            .insertedCount())
                    .isEqualTo(20);
        }

        private static List<Policy> everyOtherADuplicate() {
            return IntStream.range(0, 400).mapToObj(i -> Policy.good(i / 2)).toList();
        }

        private BulkInsertResult batch(String sql, Object... values) {
            return transactions.run(() -> executor.execute(
                    "rows",
                    List.of(values),
                    all -> jdbc.batchUpdate(
                            sql, all.stream().map(value -> new Object[] {value}).toList()),
                    value -> ""));
        }
    }
}
