package io.keylock.jdbc.bulk;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.SpringTransactionScope;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.dialect.Inserts;
import io.keylock.jdbc.transaction.PendingWrites;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Inserts a list inside the caller's transaction, and skips only the rows that the database refuses. The table ends as if
 * they had been inserted one by one, in order. For MySQL and MariaDB in a strict mode, PostgreSQL and H2. Thread-safe.
 *
 * <pre>{@code
 * BulkInsertResult result = executor.execute("policy", rows, this::insertAll, this::insertOne, Row::toKey);
 * }</pre>
 *
 * <p>A callback may get a row several times, and only its work on the transaction's connection is undone in between. So
 * it sends its statements at once, as JdbcTemplate does, and does nothing else.
 *
 * <p>On MySQL above READ COMMITTED, undoing rows would block other transactions' inserts, so rows go in one by one if
 * the transaction has already used a table.
 */
public final class BulkInsertSafeExecutor {
    private static final Logger LOG = System.getLogger(BulkInsertSafeExecutor.class.getName());
    private static final TransactionDefinition JOIN =
            new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_MANDATORY);

    private final DataSource dataSource;
    private final PlatformTransactionManager transactionManager;
    private final JdbcTemplate jdbc;
    private final Tables tables;
    private final int maxSkippedRows;
    private final UnaryOperator<String> keyMask;
    private final List<Consumer<BulkInsertResult>> listeners;

    private BulkInsertSafeExecutor(Builder builder) {
        dataSource = builder.dataSource instanceof TransactionAwareDataSourceProxy aware
                ? requireNonNull(aware.getTargetDataSource())
                : builder.dataSource;
        transactionManager = builder.transactionManager;
        jdbc = new JdbcTemplate(dataSource);
        tables = new Tables(jdbc);
        maxSkippedRows = builder.maxSkippedRows;
        keyMask = builder.keyMask;
        listeners = List.copyOf(builder.listeners);
    }

    /** Starts an executor on the data source that the transaction manager and the callbacks use. */
    public static Builder builder(DataSource dataSource, PlatformTransactionManager transactionManager) {
        return new Builder(
                requireNonNull(dataSource, "dataSource"), requireNonNull(transactionManager, "transactionManager"));
    }

    /**
     * Inserts the rows. Any failure that is not a row's fault comes out unchanged, and marks the transaction rollback-only.
     *
     * @param entity a fixed name for these rows in logs and metrics
     * @param keyOf identifies a skipped row in logs, masked
     * @throws IllegalStateException with no transaction open, or if a callback leaves it rollback-only
     * @throws TooManySkippedRowsException past the limit, if one is set
     */
    public <R> BulkInsertResult execute(
            String entity, List<R> rows, Consumer<List<R>> insertAll, Consumer<R> insertOne, Function<R, ?> keyOf) {
        return run(new Insertion<>(entity, rows, insertAll, insertOne, masked(keyOf), maxSkippedRows), null);
    }

    /** As the first form, with the bulk callback also inserting single rows. */
    public <R> BulkInsertResult execute(
            String entity, List<R> rows, Consumer<List<R>> insertAll, Function<R, ?> keyOf) {
        return execute(entity, rows, insertAll, row -> insertAll.accept(List.of(row)), keyOf);
    }

    /** As the first form, but rows that the table is sure to refuse are skipped without being sent. */
    public <R> BulkInsertResult execute(
            String entity,
            List<R> rows,
            Consumer<List<R>> insertAll,
            Consumer<R> insertOne,
            Function<R, ?> keyOf,
            PreFilter<R> filter) {
        return run(
                new Insertion<>(entity, rows, insertAll, insertOne, masked(keyOf), maxSkippedRows),
                requireNonNull(filter, "filter"));
    }

    /** With a pre-filter, and with the bulk callback also inserting single rows. */
    public <R> BulkInsertResult execute(
            String entity, List<R> rows, Consumer<List<R>> insertAll, Function<R, ?> keyOf, PreFilter<R> filter) {
        return execute(entity, rows, insertAll, row -> insertAll.accept(List.of(row)), keyOf, filter);
    }

    private <R> BulkInsertResult run(Insertion<R> insertion, @Nullable PreFilter<R> filter) {
        Connection connection = transactionsConnection();
        Reports reports = Reports.ofCurrentTransaction();
        TransactionStatus transaction = transactionManager.getTransaction(JOIN);
        BulkInsertResult result;
        try {
            if (transaction.isRollbackOnly()) {
                throw new IllegalStateException(
                        "The transaction is already rollback-only, so no row could commit. Look for"
                                + " an exception that was caught earlier in it.");
            }
            // Flushed inside a savepoint, the caller's pending entities would be rolled back with a bad row.
            PendingWrites.flush(transaction::flush);
            result = insert(insertion, filter, connection, transaction, reports);
        } catch (Throwable failure) {
            // Some rows may be in, and after a deadlock a caller that went on would commit only its later statements.
            transaction.setRollbackOnly();
            try {
                transactionManager.rollback(transaction);
            } catch (RuntimeException trouble) {
                failure.addSuppressed(trouble);
            }
            throw failure;
        }
        transactionManager.commit(transaction);
        if (result.hasSkipped()) {
            reports.add(() -> report(result));
        }
        return result;
    }

    private Connection transactionsConnection() {
        if (new SpringTransactionScope().current() != null
                && TransactionSynchronizationManager.hasResource(dataSource)
                && Boolean.FALSE.equals(jdbc.execute(Connection::getAutoCommit))) {
            Connection connection = DataSourceUtils.getConnection(dataSource);
            // Only Spring's count of its users goes down. The transaction keeps it.
            DataSourceUtils.releaseConnection(connection, dataSource);
            return connection;
        }
        throw new IllegalStateException(
                "A bulk insert needs an open transaction on its DataSource, for its savepoints. Call"
                        + " it from a @Transactional method or a TransactionSection, and give it the DataSource that their"
                        + " transaction manager uses.");
    }

    private <R> BulkInsertResult insert(
            Insertion<R> insertion,
            @Nullable PreFilter<R> filter,
            Connection connection,
            TransactionStatus transaction,
            Reports reports) {
        try {
            Inserts inserts = Dialects.of(connection).inserts(connection);
            // Both come before the pre-filter, whose reads would count as the use of a table.
            Inserts.Undo harmless = inserts.harmlessUndo();
            ConnectionHolder holder =
                    (ConnectionHolder) requireNonNull(TransactionSynchronizationManager.getResource(dataSource));
            Savepoints savepoints = new Savepoints(inserts, holder, transaction, reports);
            if (filter != null && inserts.usesPreFilters()) {
                insertion.reject(tables.screen(filter, insertion.rows(), connection));
            }
            return insertion.run(savepoints, inserts, harmless);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("Preparing a bulk insert", null, failure);
        }
    }

    private <R> Function<R, String> masked(Function<R, ?> keyOf) {
        requireNonNull(keyOf, "keyOf");
        return row -> {
            try {
                return Masks.oneLine(keyMask.apply(String.valueOf(keyOf.apply(row))));
            } catch (RuntimeException ofABadRow) {
                // It may well lack what its key is made of, and must still not cost the others.
                return "unknown";
            }
        };
    }

    private void report(BulkInsertResult result) {
        LOG.log(Level.WARNING, "Bulk insert of " + result);
        for (Consumer<BulkInsertResult> listener : listeners) {
            try {
                listener.accept(result);
            } catch (RuntimeException failure) {
                // Its message may quote a row.
                LOG.log(
                        Level.WARNING,
                        "A listener for skipped rows threw "
                                + failure.getClass().getName());
            }
        }
    }

    /** Collects an executor's settings. */
    public static final class Builder {
        private final DataSource dataSource;
        private final PlatformTransactionManager transactionManager;
        private int maxSkippedRows = Integer.MAX_VALUE;
        private UnaryOperator<String> keyMask = Masks::allButTheEnd;
        private final List<Consumer<BulkInsertResult>> listeners = new ArrayList<>();

        private Builder(DataSource dataSource, PlatformTransactionManager transactionManager) {
            this.dataSource = dataSource;
            this.transactionManager = transactionManager;
        }

        /** Fails a call that would skip more rows than this, as when the source's format has changed. No limit by default. */
        public Builder maxSkippedRows(int maxSkippedRows) {
            if (maxSkippedRows < 0) {
                throw new IllegalArgumentException("maxSkippedRows must not be negative, but got " + maxSkippedRows);
            }
            this.maxSkippedRows = maxSkippedRows;
            return this;
        }

        /** How a key is shown. By default its last quarter, and at most four characters, as in {@code ***6789}. */
        public Builder keyMask(UnaryOperator<String> keyMask) {
            this.keyMask = requireNonNull(keyMask, "keyMask");
            return this;
        }

        /** Adds a listener for each result that has skipped rows, called once its transaction has committed. For metrics. */
        public Builder onSkipped(Consumer<BulkInsertResult> listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return this;
        }

        /** Returns the executor, without connecting. */
        public BulkInsertSafeExecutor build() {
            return new BulkInsertSafeExecutor(this);
        }
    }
}
