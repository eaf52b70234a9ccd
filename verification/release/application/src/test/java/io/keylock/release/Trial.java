package io.keylock.release;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import io.keylock.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs the packaged application, which has none of the tests' class path. Only outside-pom.xml names this class. */
class Trial {

    @Test
    void givesEveryDuplicateTheSameReservationAndExits() throws IOException, InterruptedException {
        String backend = System.getProperty("backend");
        Path output = Path.of("target/shop.out");
        List<String> command =
                new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-jar", "target/shop.jar"));
        command.addAll(addresses(backend));

        Process shop = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(shop.waitFor(2, MINUTES)).as("exited").isTrue();
        } finally {
            shop.destroyForcibly();
        }

        assertThat(Files.readString(output))
                .contains(backend + ": 50 reservations for 50 orders")
                .doesNotContain(" WARN ", " ERROR ");
        assertThat(shop.exitValue()).isZero();
    }

    private static List<String> addresses(String backend) {
        return switch (backend) {
            case "mysql" -> {
                MySqlServer mysql = MySqlServer.shared();
                yield dataSource(mysql.jdbcUrl(mysql.newSchema()), mysql.username(), mysql.password());
            }
            case "postgresql" -> {
                PostgreSqlServer server = PostgreSqlServer.shared();
                yield dataSource(server.jdbcUrl(server.newDatabase()), server.username(), server.password());
            }
            case "redis" ->
                List.of("--spring.data.redis.url=" + RedisServer.shared().address());
            default -> List.of();
        };
    }

    private static List<String> dataSource(String url, String username, String password) {
        return List.of(
                "--spring.datasource.url=" + url,
                "--spring.datasource.username=" + username,
                "--spring.datasource.password=" + password);
    }
}
