package io.keylock.benchmarks.load;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** A throw-away server with one database, and pools on it. */
public abstract class Database implements AutoCloseable {
    private final String url;
    private final String username;
    private final String password;
    private final Runnable stop;
    private final List<HikariDataSource> pools = new ArrayList<>();
    private final JdbcTemplate admin;

    Database(String url, String username, String password, Runnable stop) throws SQLException {
        this.url = url;
        this.username = username;
        this.password = password;
        this.stop = stop;
        admin = new JdbcTemplate(newPool(1));
    }

    /** A HikariCP pool with default settings, closed with the database. */
    public final DataSource newPool(int size) throws SQLException {
        return newPool(size, "");
    }

    /** As {@link #newPool(int)}, with driver options such as {@code &name=value}. */
    public final DataSource newPool(int size, String options) throws SQLException {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url + options);
        config.setUsername(username);
        config.setPassword(password);
        config.setMaximumPoolSize(size);
        HikariDataSource pool = new HikariDataSource(config);
        pools.add(pool);

        // Filled now, or the statements that set up a connection would be counted as some call's.
        List<Connection> all = new ArrayList<>();
        while (all.size() < size) {
            all.add(pool.getConnection());
        }
        for (Connection connection : all) {
            connection.close();
        }
        return pool;
    }

    /** The arguments that point a Spring Boot application at the schema. */
    public List<String> springArguments() {
        return List.of(
                "--spring.datasource.url=" + url,
                "--spring.datasource.username=" + username,
                "--spring.datasource.password=" + password);
    }

    /** For set-up and checks, on a connection outside the measured pools. */
    public JdbcTemplate admin() {
        return admin;
    }

    /** Whether a commit waits until the log is on disk, as it does by the server's default. */
    public abstract void syncCommits(boolean sync);

    /** The statements that the server has received from all clients, including the one that asks, if it counts them. */
    public abstract OptionalLong statementsIfCounted();

    /** The server's version and durability settings, as it reports them. */
    public abstract String describe();

    @Override
    public void close() {
        pools.forEach(HikariDataSource::close);
        stop.run();
    }
}
