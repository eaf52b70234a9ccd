package io.keylock.release.sidebyside;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.release.sidebyside.Application.Servers;
import io.keylock.testkit.server.MySqlServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** The two instances, on one schema. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoReleases {
    Instance released;
    Application today;

    /** Null for locks on MySQL. */
    String redisAddress() {
        return null;
    }

    @BeforeAll
    void start() throws IOException {
        MySqlServer mysql = MySqlServer.shared();
        Servers servers =
                new Servers(mysql.jdbcUrl(mysql.newSchema()), mysql.username(), mysql.password(), redisAddress());
        released = ReleasedJvm.start(servers);
        today = new Application(servers);

        assertThat(Path.of(URI.create(released.origin()))).startsWith(ReleasedJvm.jars());
        assertThat(today.origin()).isNotEqualTo(released.origin());
    }

    @AfterAll
    void stop() {
        try (Instance first = released;
                Instance second = today) {}
    }

    void bothWays(BiConsumer<Instance, Instance> scenario) {
        scenario.accept(released, today);
        scenario.accept(today, released);
    }
}
