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
 * A real PostgreSQL on a free loopback port, with data that is thrown away. It ends with the JVM at the latest. The tests
 * need PostgreSQL's JDBC driver on their class path.
 *
 * <p>It is the first of these: the binary named by the system property {@code keylock.test.postgres} or the environment
 * variable {@code KEYLOCK_TEST_POSTGRES}; a Docker container; {@code postgres} on the PATH; conda-forge's, which {@code
 * micromamba} installs into the project's {@code .cache}.
 */
public final class PostgreSqlServer implements AutoCloseable {
    private static @Nullable PostgreSqlServer shared;

    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final boolean isShared;
    private final Host host;

    private PostgreSqlServer(boolean isShared, boolean standby, List<String> options) {
        this.isShared = isShared;
        this.host = Postgres.host(password, options, standby);
        try {
            startAndAwait();
        } catch (RuntimeException e) {
            host.close();
            throw e;
        }
    }

    /** The server that all tests of this JVM share, started at the first call. Closing it does nothing. */
    public static synchronized PostgreSqlServer shared() {
        if (shared == null) {
            shared = new PostgreSqlServer(true, false, List.of());
        }
        return shared;
    }

    /**
     * Starts a server of the caller's own.
     *
     * @param extraOptions options of {@code postgres}, which override the defaults: {@code --fsync=off}, {@code --jit=off}
     *     and {@code --max_connections=300}
     */
    public static PostgreSqlServer start(String... extraOptions) {
        return new PostgreSqlServer(false, false, List.of(extraOptions));
    }

    /** Starts a hot standby that follows no primary. Its only database is {@code postgres}. */
    public static PostgreSqlServer startStandby() {
        return new PostgreSqlServer(false, true, List.of());
    }

    /** Creates an empty database and returns its name. */
    public String newDatabase() {
        String database = "test_" + databases.incrementAndGet();
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + database);
            return database;
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create the database " + database, e);
        }
    }

    /** The URL of a database, without credentials. Append further properties as {@code &name=value}. */
    public String jdbcUrl(String database) {
        return jdbcUrl(database, port());
    }

    /** The URL of a database through another loopback port, such as a {@link FaultProxy}'s. */
    public String jdbcUrl(String database, int port) {
        return "jdbc:postgresql://" + Loopback.ADDRESS + ":" + port + "/" + database + "?sslmode=disable";
    }

    /** A superuser. */
    public String username() {
        return Postgres.SUPERUSER;
    }

    /** The password of {@link #username()}. */
    public String password() {
        return password;
    }

    /** The server's port on 127.0.0.1. */
    public int port() {
        return host.port();
    }

    /** What the server has logged since it was last started. */
    public String log() {
        return host.output();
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
        SqlStartUp.run("PostgreSQL", host, this::connect);
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl("postgres") + "&socketTimeout=60", username(), password);
    }
}
