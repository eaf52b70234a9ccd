package io.keylock.spring.boot;

import io.keylock.testkit.server.PostgreSqlServer;

class PostgreSqlIT extends SqlBackendScenario {
    private static final PostgreSqlServer SERVER = PostgreSqlServer.shared();

    PostgreSqlIT() {
        super(
                "postgresql",
                "PostgreSQL advisory locks",
                SERVER.jdbcUrl(SERVER.newDatabase()),
                SERVER.username(),
                SERVER.password());
    }

    @Override
    String locksOfSession() {
        return "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
    }
}
