package io.keylock.torture;

import static java.util.Objects.requireNonNull;

import io.keylock.testkit.server.RedisSentinels;
import io.keylock.torture.client.Client;
import io.keylock.torture.client.Subject;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A run's own database with its tables and, if its subject needs that, Redis under Sentinel. */
final class Servers implements AutoCloseable {
    final Database database;
    final JdbcTemplate jdbc;
    private final @Nullable RedisSentinels redis;

    Servers(Subject subject) {
        database = subject.usesPostgreSql() ? Database.startPostgreSql() : Database.startMySql();
        try {
            jdbc = new JdbcTemplate(new DriverManagerDataSource(
                    database.url().apply(database.port()), database.username(), database.password()));
            jdbc.execute("CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT NOT NULL, moves BIGINT NOT NULL,"
                    + " fence BIGINT NOT NULL)");
            // No key, so that a transfer that ran twice would show.
            jdbc.execute("CREATE TABLE transfer (id BIGINT NOT NULL, payer INT NOT NULL, payee INT NOT NULL,"
                    + " amount BIGINT NOT NULL, payer_token BIGINT, payee_token BIGINT,"
                    + " payer_moves BIGINT, payee_moves BIGINT)");
            for (int id = 0; id < Client.ACCOUNTS; id++) {
                jdbc.update("INSERT INTO account VALUES (?, 0, 0, 0)", id);
            }
            redis = subject.usesRedis() ? RedisSentinels.start() : null;
        } catch (RuntimeException failure) {
            database.stop().run();
            throw failure;
        }
    }

    boolean hasRedis() {
        return redis != null;
    }

    RedisSentinels redis() {
        return requireNonNull(redis);
    }

    /** The names of the locks that either server has now. */
    List<String> locks() {
        return redis != null
                ? redis.primary().command("KEYS", "*").lines().toList()
                : jdbc.queryForList(database.locksQuery(), String.class);
    }

    record Session(long id, int clientPort) {}

    List<Session> clientConnections() {
        return jdbc.query(database.clientsQuery(), (row, index) -> new Session(row.getLong(1), row.getInt(2)));
    }

    /** Asks the database how it syncs, and throws unless it does. */
    Map<String, String> requireSyncing() {
        Map<String, String> reported = new TreeMap<>();
        database.syncing().forEach((name, wanted) -> {
            String value = String.valueOf(
                    jdbc.queryForObject(String.format(Locale.ROOT, database.settingFormat(), name), String.class));
            if (!value.equals(wanted)) {
                throw new IllegalStateException("The database reports " + name + "=" + value + ", not " + wanted);
            }
            reported.put(name, value);
        });
        return reported;
    }

    @Override
    public void close() {
        try {
            if (redis != null) {
                redis.close();
            }
        } finally {
            database.stop().run();
        }
    }
}
