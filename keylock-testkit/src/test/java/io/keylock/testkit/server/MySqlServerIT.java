package io.keylock.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class MySqlServerIT {

    @Test
    void keepsItsPortOptionsAndCommittedDataOverACrash() {
        JdbcTemplate jdbc;
        try (MySqlServer server = MySqlServer.start("--max-connections=42");
                FaultProxy proxy = FaultProxy.to(server.port())) {
            String schema = server.newSchema();
            assertThat(server.newSchema()).isNotEqualTo(schema);
            jdbc = connect(server, server.jdbcUrl(schema));
            jdbc.execute("CREATE TABLE kept (n INT PRIMARY KEY)");
            connect(server, server.jdbcUrl(schema, proxy.port())).update("INSERT INTO kept VALUES (7)");

            server.kill();
            assertRefused(jdbc);
            server.restart();

            assertThat(jdbc.queryForObject("SELECT n FROM kept", int.class)).isEqualTo(7);
            assertThat(jdbc.queryForObject("SELECT @@max_connections", int.class))
                    .isEqualTo(42);
        }
        assertRefused(jdbc);
    }

    private static JdbcTemplate connect(MySqlServer server, String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url, server.username(), server.password()));
    }

    private static void assertRefused(JdbcTemplate jdbc) {
        assertThatThrownBy(() -> jdbc.execute("DO 1")).isInstanceOf(CannotGetJdbcConnectionException.class);
    }
}
