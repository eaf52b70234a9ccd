package io.keylock.examples.servers;

import io.keylock.testkit.server.MySqlServer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails;
import org.springframework.context.annotation.Profile;

/** Starts a server for the demo, unless it was given one. */
@Profile("mysql")
@ConditionalOnExpression("!environment.containsProperty('spring.datasource.url')")
public class ThrowAwayMySql implements JdbcConnectionDetails, AutoCloseable {
    private final MySqlServer server = MySqlServer.start();
    private final String schema = server.newSchema();

    @Override
    public String getJdbcUrl() {
        return server.jdbcUrl(schema);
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
