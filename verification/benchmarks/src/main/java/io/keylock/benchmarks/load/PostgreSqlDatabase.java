package io.keylock.benchmarks.load;

import static java.util.Objects.requireNonNull;

import io.keylock.testkit.server.PostgreSqlServer;
import java.sql.SQLException;
import java.util.OptionalLong;

/** A throw-away PostgreSQL that writes its log to disk. */
public final class PostgreSqlDatabase extends Database {

    /** Starts the server. */
    public PostgreSqlDatabase() throws SQLException {
        this(PostgreSqlServer.start("--fsync=on"));
    }

    private PostgreSqlDatabase(PostgreSqlServer server) throws SQLException {
        super(server.jdbcUrl(server.newDatabase()), server.username(), server.password(), server::close);
    }

    @Override
    public void syncCommits(boolean sync) {
        admin().execute("ALTER SYSTEM SET synchronous_commit = " + (sync ? "on" : "off"));
        admin().execute("SELECT pg_reload_conf()");
    }

    /** Counting them takes an extension, which would slow every statement. */
    @Override
    public OptionalLong statementsIfCounted() {
        return OptionalLong.empty();
    }

    @Override
    public String describe() {
        // Open sessions take a moment to learn of a change.
        admin().execute("SELECT pg_sleep(0.2)");
        return requireNonNull(admin().queryForObject(
                        "SELECT 'PostgreSQL ' || current_setting('server_version') || ', fsync=' || current_setting('fsync')"
                                + " || ', synchronous_commit=' || current_setting('synchronous_commit')",
                        String.class));
    }
}
