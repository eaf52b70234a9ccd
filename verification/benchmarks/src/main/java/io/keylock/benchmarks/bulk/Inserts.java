package io.keylock.benchmarks.bulk;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.bulk.BulkInsertSafeExecutor;
import java.sql.Connection;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Three ways to insert the same rows into one table. */
final class Inserts {
    private static final String INSERT = "INSERT INTO policy VALUES (?, ?, ?, ?)";

    private static final int TAKEN_ID = -1;

    private static final int BROKEN_CHECK = 3819;

    /** MySQL names the row that is too long, but neither of the others. */
    enum Fault {
        TOO_LONG("too-long"),
        DUPLICATE("duplicates"),
        CHECK("check-violations");

        final String label;

        Fault(String label) {
            this.label = label;
        }

        Row row(int id) {
            return switch (this) {
                case TOO_LONG -> new Row(id, "x".repeat(21));
                case DUPLICATE -> new Row(TAKEN_ID, "product " + id);
                case CHECK -> new Row(id, "product " + id, -1L - id);
            };
        }
    }

    record Row(int id, String product, long premium) {
        Row(int id, String product) {
            this(id, product, 1_000L + id);
        }

        Object[] values() {
            return new Object[] {id, id / 30, product, premium};
        }
    }

    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final BulkInsertSafeExecutor executor;

    Inserts(DataSource pool) {
        JdbcTransactionManager manager = new JdbcTransactionManager(pool);
        jdbc = new JdbcTemplate(pool);
        transactions = new TransactionTemplate(manager);
        executor = BulkInsertSafeExecutor.builder(pool, manager).build();
        jdbc.execute("CREATE TABLE policy (id INT PRIMARY KEY, customer INT NOT NULL, product VARCHAR(20) NOT NULL,"
                + " premium BIGINT NOT NULL CHECK (premium > 0))");
    }

    /** The bad ones lie at random. */
    static List<Row> rows(int count, int bad, Fault fault, long seed) {
        List<Integer> ids = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(ids, new Random(seed));
        Set<Integer> badIds = new HashSet<>(ids.subList(0, bad));
        return IntStream.range(0, count)
                .mapToObj(id -> badIds.contains(id) ? fault.row(id) : new Row(id, "product " + id))
                .toList();
    }

    /** Milliseconds for one transaction on a table of one row, which must end with exactly the good rows. */
    double time(Consumer<List<Row>> way, List<Row> rows, int bad) {
        jdbc.execute("TRUNCATE policy");
        one(new Row(TAKEN_ID, "taken"));
        long start = System.nanoTime();
        transactions.executeWithoutResult(status -> way.accept(rows));
        double millis = (System.nanoTime() - start) / 1e6;
        int stored = requireNonNull(jdbc.queryForObject("SELECT COUNT(*) FROM policy", Integer.class)) - 1;
        if (stored != rows.size() - bad) {
            throw new IllegalStateException(stored + " rows are stored, of " + (rows.size() - bad) + " good ones");
        }
        return millis;
    }

    void plainBatch(List<Row> rows) {
        jdbc.batchUpdate(INSERT, rows.stream().map(Row::values).toList());
    }

    void keyLock(List<Row> rows) {
        executor.execute("policy", rows, this::plainBatch, this::one, Row::id);
    }

    /** At its fastest: one name, which is never released. */
    void savepointPerRow(List<Row> rows) {
        jdbc.execute((Connection connection) -> {
            for (Row row : rows) {
                Savepoint savepoint = connection.setSavepoint("one_row");
                try {
                    one(row);
                } catch (DataIntegrityViolationException bad) {
                    connection.rollback(savepoint);
                } catch (UncategorizedSQLException failure) {
                    if (requireNonNull(failure.getSQLException()).getErrorCode() != BROKEN_CHECK) {
                        throw failure;
                    }
                    connection.rollback(savepoint);
                }
            }
            return rows;
        });
    }

    private void one(Row row) {
        jdbc.update(INSERT, row.values());
    }
}
