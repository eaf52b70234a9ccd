package io.keylock.spring.boot;

import io.keylock.testkit.server.MySqlServer;

class MySqlIT extends SqlBackendScenario {
    private static final MySqlServer SERVER = MySqlServer.shared();

    MySqlIT() {
        super("mysql", "MySQL named locks", SERVER.jdbcUrl(SERVER.newSchema()), SERVER.username(), SERVER.password());
    }

    @Override
    String locksOfSession() {
        return "SELECT RELEASE_ALL_LOCKS()";
    }
}
