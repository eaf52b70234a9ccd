package io.keylock.testkit.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class PostgreSqlServerIT {
    @Test
    void keepsItsDataThroughACrash() {
        try (PostgreSqlServer server = PostgreSqlServer.start()) {
            JdbcTemplate jdbc = on(server, server.newDatabase());
            jdbc.execute("CREATE TABLE note AS SELECT 7 AS id");

            server.kill();
            assertThrows(DataAccessException.class, () -> jdbc.execute("SELECT 1"));
            server.restart();

            assertEquals(7, jdbc.queryForObject("SELECT id FROM note", Integer.class));
        }
    }

    @Test
    void startsAStandby() {
        try (PostgreSqlServer server = PostgreSqlServer.startStandby()) {
            assertEquals(true, on(server, "postgres").queryForObject("SELECT pg_is_in_recovery()", Boolean.class));
        }
    }

    private static JdbcTemplate on(PostgreSqlServer server, String database) {
        return new JdbcTemplate(
                new DriverManagerDataSource(server.jdbcUrl(database), server.username(), server.password()));
    }
}
