package io.keylock.benchmarks.pool;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The workloads, in plain JDBC, so that no mapper's time hides the pool's. Each returns its nanoseconds, and checks its work. */
final class Queries {
    static final int ROWS = 1_000;
    private static final String NAME = "an item's name";

    private final DataSource admin;

    Queries(DataSource admin) throws SQLException {
        this.admin = admin;
        for (String table : new String[] {"item", "arrival"}) {
            update(
                    "CREATE TABLE " + table
                            + " (id INT PRIMARY KEY, amount BIGINT NOT NULL, name VARCHAR(40) NOT NULL, price DOUBLE NOT NULL)");
        }
        insert(admin, "item");
    }

    long read(DataSource source, int rows) throws SQLException {
        long start = System.nanoTime();
        select(source, "SELECT id, amount, name, price FROM item WHERE id <= ?", rows);
        return System.nanoTime() - start;
    }

    long batch(DataSource source) throws SQLException {
        long start = System.nanoTime();
        insert(source, "arrival");
        long nanos = System.nanoTime() - start;
        select(admin, "SELECT id, amount, name, price FROM arrival WHERE id <= ?", ROWS);
        update("TRUNCATE arrival");
        return nanos;
    }

    private static void select(DataSource source, String sql, int rows) throws SQLException {
        int right = 0;
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, rows);
            try (ResultSet row = statement.executeQuery()) {
                while (row.next()) {
                    int id = row.getInt(1);
                    if (row.getLong(2) == 3L * id && NAME.equals(row.getString(3)) && row.getDouble(4) == id / 4.0) {
                        right++;
                    }
                }
            }
        }
        if (right != rows) {
            throw new IllegalStateException("Expected " + rows + " right rows, but read " + right);
        }
    }

    private static void insert(DataSource source, String table) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement statement =
                        connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")) {
            for (int id = 1; id <= ROWS; id++) {
                statement.setInt(1, id);
                statement.setLong(2, 3L * id);
                statement.setString(3, NAME);
                statement.setDouble(4, id / 4.0);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    private void update(String sql) throws SQLException {
        try (Connection connection = admin.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.executeUpdate();
        }
    }
}
