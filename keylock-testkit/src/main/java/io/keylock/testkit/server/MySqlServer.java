package io.keylock.testkit.server;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A real MySQL on a free loopback port, with data that is thrown away. It ends with the JVM at the latest.
 *
 * <p>It is the first of these: the binary named by the system property {@code keylock.test.mysqld} or the environment
 * variable {@code KEYLOCK_TEST_MYSQLD}, which may be MariaDB; a Docker container; MySQL's {@code mysqld} on the PATH;
 * conda-forge's, which {@code micromamba} installs into the project's {@code .cache}.
 */
public final class MySqlServer implements AutoCloseable {

    private static @Nullable MySqlServer shared;

    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger schemas = new AtomicInteger();
    private final boolean isShared;
    private final Host host;

    private MySqlServer(boolean isShared, List<String> options) {
        this.isShared = isShared;
        this.host = Mysqld.host(password, options);
        try {
            startAndAwait();
        } catch (RuntimeException e) {
            host.close();
            throw e;
        }
    }

    /** The server that all tests of this JVM share, started at the first call. Closing it does nothing. */
    public static synchronized MySqlServer shared() {
        if (shared == null) {
            shared = new MySqlServer(true, List.of());
        }
        return shared;
    }

    /**
     * Starts a server of the caller's own.
     *
     * @param extraOptions options of {@code mysqld}, which override the defaults: no binary log, no doublewrite buffer,
     *     {@code --innodb-flush-log-at-trx-commit=2} and 500 connections
     */
    public static MySqlServer start(String... extraOptions) {
        return new MySqlServer(false, List.of(extraOptions));
    }

    /** Creates an empty schema and returns its name. */
    public String newSchema() {
        String schema = "test_" + schemas.incrementAndGet();
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + schema);
            return schema;
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create the schema " + schema, e);
        }
    }

    /** The URL of a schema, without credentials. Append further properties as {@code &name=value}. */
    public String jdbcUrl(String schema) {
        return jdbcUrl(schema, port());
    }

    /** The URL of a schema through another loopback port, such as a {@link FaultProxy}'s. */
    public String jdbcUrl(String schema, int port) {
        return "jdbc:mysql://" + Loopback.ADDRESS + ":" + port + "/" + schema + "?allowPublicKeyRetrieval=true";
    }

    /** An account with all privileges. */
    public String username() {
        return "root";
    }

    /** The password of {@link #username()}. */
    public String password() {
        return password;
    }

    /** The server's port on 127.0.0.1. */
    public int port() {
        return host.port();
    }

    /** Ends the server as a crash would, and keeps its data. */
    public void kill() {
        host.kill();
    }

    /** Kills the server if it runs, starts it on the same port and data, and waits until it takes connections. */
    public void restart() {
        host.kill();
        startAndAwait();
    }

    /** Ends the server and deletes its data, unless it is the shared one. */
    @Override
    public void close() {
        if (!isShared) {
            host.close();
        }
    }

    private void startAndAwait() {
        SqlStartUp.run("MySQL", host, this::connect);
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(
                jdbcUrl("") + "&connectTimeout=10000&socketTimeout=60000", username(), password);
    }
}
