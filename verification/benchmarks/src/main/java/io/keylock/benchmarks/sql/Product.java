package io.keylock.benchmarks.sql;

import io.keylock.benchmarks.load.Database;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.PostgreSqlDatabase;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.spi.LockBackend;
import java.sql.SQLException;
import java.util.Locale;
import javax.sql.DataSource;

/** What the suite does differently on each database. */
public enum Product {
    MYSQL("get-lock", "SELECT GET_LOCK(?, " + Instance.WAIT.toSeconds() + ")", "SELECT RELEASE_LOCK(?)"),
    POSTGRESQL(
            "advisory-lock",
            "SELECT 1, set_config('lock_timeout', '" + Instance.WAIT.toSeconds() + "s', true),"
                    + " pg_advisory_lock(hashtextextended(?, 0))",
            "SELECT pg_advisory_unlock(hashtextextended(?, 0))::int");

    /** The name of the hand-written lock, and its statements. Each takes the key, and answers 1. */
    final String lock;

    final String take;
    final String release;

    Product(String lock, String take, String release) {
        this.lock = lock;
        this.take = take;
        this.release = release;
    }

    Database start() throws SQLException {
        return this == MYSQL ? new MySqlDatabase() : new PostgreSqlDatabase();
    }

    LockBackend backend(DataSource dataSource) {
        return this == MYSQL
                ? MySqlLockBackend.builder(dataSource).build()
                : PostgreSqlLockBackend.builder(dataSource).build();
    }

    /** The script that creates {@code JdbcLockRegistry}'s table. */
    String registrySchema() {
        return "org/springframework/integration/jdbc/schema-" + name().toLowerCase(Locale.ROOT) + ".sql";
    }
}
