package io.keylock.jdbc.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.testkit.server.MySqlServer;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under REPEATABLE READ, duplicates and broken checks are found without a rehearsal, and the database still decides. */
class ForecastIT extends BulkScenario {
    private static final int COUNT = 2_500;
    private static final LocalDate DAY = LocalDate.of(2024, 2, 29);

    private int rowsSent;
    private int callbacks;

    record Sale(int id, String shopCode, LocalDate day, Long amount) {
        static Sale good(int id) {
            return new Sale(id, "가'?" + id, DAY, 1L);
        }
    }

    ForecastIT() {
        MySqlServer server = MySqlServer.shared();
        pool.setJdbcUrl(server.jdbcUrl(server.newSchema()) + "&rewriteBatchedStatements=true");
        pool.setUsername(server.username());
        pool.setPassword(server.password());
    }

    @BeforeEach
    void createSales() {
        jdbc.execute(
                "create table sale (id int primary key, shop_code varchar(12) collate utf8mb4_unicode_ci,"
                        + " day date, amount bigint, unique key daily (day, shop_code),"
                        + " constraint sane check (amount > 0 or day < '2000-01-01'), constraint named check (shop_code <> 'it''s ?')) charset utf8mb4");
        jdbc.update("insert into sale values (-1, 'taken', ?, 1)", DAY);
    }

    @Test
    void goodRowsBeyondTheFirstBlockAreSentOnce() {
        for (IntFunction<Sale> bad : List.<IntFunction<Sale>>of(
                id -> new Sale(-1, "s" + id, DAY, 1L),
                id -> new Sale(id - 5, "s" + id, DAY, 1L),
                id -> new Sale(id, "TAKEN", DAY, 1L),
                id -> new Sale(id, "s" + id, DAY, 0L))) {
            jdbc.update("delete from sale where id >= 0");
            rowsSent = callbacks = 0;

            assertSkipsEveryFiftieth(insertSales(everyFiftieth(bad), sale -> sale));

            if (!jdbc.queryForObject("select version() like '%MariaDB%'", Boolean.class)) {
                assertThat(rowsSent).as("%s", bad.apply(49)).isEqualTo(COUNT + BadRowSearch.LARGEST_BLOCK);
                assertThat(callbacks).isLessThan(2 * COUNT / 50 + 5);
            }
        }
    }

    @Test
    void findsBadRowsOfSeveralKindsInOneList() {
        assertSkipsEveryFiftieth(insertSales(
                everyFiftieth(id -> switch (id / 50 % 4) {
                    case 0 -> new Sale(-1, "s" + id, DAY, null);
                    case 1 -> new Sale(id, "s" + id, DAY, -1L);
                    case 2 -> new Sale(id, "tàken", DAY, 1L);
                    default -> new Sale(id, "far too long for it", DAY, 1L);
                }),
                sale -> sale));
    }

    @Test
    void aWrongForecastCostsNoRowAndLetsNoneThrough() {
        List<Sale> rows = IntStream.range(0, COUNT)
                .mapToObj(id -> new Sale(id, "s" + id, DAY, id % 50 == 7 ? 0L : 1L))
                .toList();

        assertSkipsEveryFiftieth(insertSales(
                rows, sale -> new Sale(sale.id(), sale.shopCode(), DAY, sale.id() % 50 == 49 ? 0L : 1L)));
    }

    @Test
    void sendsNoTextThatTheCallbackKeepsFromTheServer() {
        for (String stored : List.of("taken", "it's ?")) {
            jdbc.update("delete from sale where id >= 0");
            List<Sale> rows = IntStream.range(0, COUNT)
                    .mapToObj(id -> new Sale(id, "secret" + id, DAY, 1L))
                    .toList();
            jdbc.execute("set global log_output = 'TABLE', global general_log = 1");
            try {
                assertSkipsEveryFiftieth(insertSales(
                        rows, sale -> new Sale(sale.id(), sale.id() % 50 == 49 ? stored : "h" + sale.id(), DAY, 1L)));
            } finally {
                jdbc.execute("set global general_log = 0");
            }

            assertThat(logged("h2498")).isPositive();
            assertThat(logged("secret")).isZero();
        }
    }

    private int logged(String text) {
        return jdbc.queryForObject(
                "select count(*) from mysql.general_log where argument like ?", Integer.class, "%" + text + "%");
    }

    @Test
    void leavesNoGapLockAndNoSnapshot() {
        transactions.run(() -> {
            insertSales(everyFiftieth(id -> new Sale(-1, "s" + id, DAY, 1L)), sale -> sale);
            CompletableFuture.runAsync(() -> transactions.run(() -> {
                        jdbc.execute("set innodb_lock_wait_timeout = 1");
                        jdbc.update("insert into sale values (49, 'between', ?, 1), (9999, 'behind', ?, 1)", DAY, DAY);
                    }))
                    .join();

            assertThat(jdbc.queryForList("select id from sale where id in (49, 9999)"))
                    .hasSize(2);
        });
    }

    private static List<Sale> everyFiftieth(IntFunction<Sale> bad) {
        return IntStream.range(0, COUNT)
                .mapToObj(id -> id % 50 == 49 ? bad.apply(id) : Sale.good(id))
                .toList();
    }

    private void assertSkipsEveryFiftieth(BulkInsertResult result) {
        assertThat(result.skippedRows()).hasSize(COUNT / 50).allMatch(skipped -> skipped.index() % 50 == 49);
        assertThat(jdbc.queryForObject("select count(*) from sale where id >= 0", Integer.class))
                .isEqualTo(COUNT - COUNT / 50);
    }

    private BulkInsertResult insertSales(List<Sale> rows, UnaryOperator<Sale> asSent) {
        Consumer<List<Sale>> insert = some -> {
            callbacks++;
            rowsSent += some.size();
            jdbc.batchUpdate(
                    "insert into sale values (?, ?, ?, ?)",
                    some.stream()
                            .map(asSent)
                            .map(sale -> new Object[] {sale.id(), sale.shopCode(), sale.day(), sale.amount()})
                            .toList());
        };
        return transactions.run(() -> executor.execute("sale", rows, insert, Sale::id));
    }
}
