package io.keylock.testkit.server;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The life of a database server, whichever product it is. */
abstract class SqlServer implements AutoCloseable {
    final Host host;

    private final String password = UUID.randomUUID().toString();
    private final AtomicInteger databases = new AtomicInteger();
    private final String product;
    private final boolean isShared;

    /** A subclass has no state of its own, since its methods are called before this returns. */
    SqlServer(String product, boolean isShared, Function<String, Host> hostWithPassword) {
        this.product = product;
        this.isShared = isShared;
        this.host = hostWithPassword.apply(password);
        try {
            SqlStartUp.run(product, host, this::connect);
        } catch (RuntimeException e) {
            host.close();
            throw e;
        }
    }

    /** The URL of a database, without credentials. Append further properties as {@code &name=value}. */
    public String jdbcUrl(String database) {
        return jdbcUrl(database, port());
    }

    /** The URL of a database through another loopback port, such as a {@link FaultProxy}'s. */
    public abstract String jdbcUrl(String database, int port);

    /** An account with all privileges. */
    public abstract String username();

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
        SqlStartUp.run(product, host, this::connect);
    }

    /** Ends the server and deletes its data, unless it is the shared one. */
    @Override
    public void close() {
        if (!isShared) {
            host.close();
        }
    }

    /** A URL that works on a fresh server. */
    abstract String adminUrl();

    String createDatabase() {
        String database = "test_" + databases.incrementAndGet();
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + database);
            return database;
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create the database " + database, e);
        }
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(adminUrl(), username(), password);
    }
}
