package io.keylock.benchmarks.sql;

import io.keylock.benchmarks.load.Counters;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The database's lock, used by hand: borrow a connection, wait in the server, and release after the commit. */
final class HandWrittenInstance implements Instance {
    private final Product product;
    private final DataSource pool;
    private final boolean oneConnection;
    private final TransactionTemplate transactions;
    private final JdbcTemplate jdbc;

    /** The transaction runs on the lock's connection, or on a second one from the same pool. */
    HandWrittenInstance(Product product, DataSource pool, boolean oneConnection) {
        this.product = product;
        this.pool = pool;
        this.oneConnection = oneConnection;
        this.transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
        this.jdbc = new JdbcTemplate(pool);
    }

    @Override
    public void increment(int id) throws SQLException {
        String key = Counters.KEYS.get(id);
        try (Connection connection = pool.getConnection()) {
            ask(connection, product.take, key);
            try {
                if (oneConnection) {
                    TransactionSynchronizationManager.bindResource(pool, new ConnectionHolder(connection));
                }
                transactions.executeWithoutResult(status -> Counters.increment(jdbc, id));
            } finally {
                TransactionSynchronizationManager.unbindResourceIfPossible(pool);
                ask(connection, product.release, key);
            }
        }
    }

    @Override
    public AutoCloseable hold(List<String> keys) throws SQLException {
        Connection connection = pool.getConnection();
        for (String key : keys) {
            ask(connection, product.take, key);
        }
        return () -> {
            try (connection) {
                for (String key : keys) {
                    ask(connection, product.release, key);
                }
            }
        };
    }

    private static void ask(Connection connection, String sql, String key) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setString(1, key);
            try (ResultSet answer = statement.executeQuery()) {
                if (!answer.next() || answer.getInt(1) != 1) {
                    throw new SQLException(sql + " did not answer 1 for " + key);
                }
            }
        }
    }
}
