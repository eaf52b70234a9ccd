package io.keylock.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChildProcessIT {

    @Test
    void theServerAndItsDataGoWithAJvmThatIsKilled() throws IOException {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName())
                .start();
        Path directory;
        List<ProcessHandle> children;
        try {
            directory = Path.of(jvm.inputReader().readLine());
            children = jvm.children().toList();
            assertThat(directory).isDirectory();
            assertThat(children).as("The server and its janitor").hasSize(2);
        } finally {
            jvm.toHandle().destroyForcibly();
        }

        // An orphan that nobody reaps counts as alive, but has no command.
        await().atMost(Duration.ofSeconds(30))
                .until(() -> Files.notExists(directory)
                        && children.stream()
                                .allMatch(child -> child.info().command().isEmpty()));
    }

    static final class Owner {
        private Owner() {}

        public static void main(String[] args) throws IOException {
            StringBuilder where = new StringBuilder();
            ChildProcess server = new ChildProcess("sleep", (directory, port) -> {
                where.append(directory);
                return List.of("sleep", "120");
            });
            server.start();
            System.out.println(where);
            System.in.readAllBytes();
        }
    }
}
