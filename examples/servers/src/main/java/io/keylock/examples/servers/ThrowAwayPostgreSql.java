package io.keylock.examples.servers;

import io.keylock.testkit.server.PostgreSqlServer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails;
import org.springframework.context.annotation.Profile;

/** Starts a server for the demo, unless it was given one. */
@Profile("postgresql")
@ConditionalOnExpression("!environment.containsProperty('spring.datasource.url')")
public class ThrowAwayPostgreSql implements JdbcConnectionDetails, AutoCloseable {
    // The demos deadlock on purpose, and by default the server looks for that only after a second.
    private final PostgreSqlServer server = PostgreSqlServer.start("--deadlock_timeout=20ms");
    private final String database = server.newDatabase();

    @Override
    public String getJdbcUrl() {
        return server.jdbcUrl(database);
    }

    @Override
    public String getUsername() {
        return server.username();
    }

    @Override
    public String getPassword() {
        return server.password();
    }

    @Override
    public void close() {
        server.close();
    }
}
