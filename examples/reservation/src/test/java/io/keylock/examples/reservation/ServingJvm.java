package io.keylock.examples.reservation;

import io.keylock.testkit.server.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.SpringApplication;

/** An instance of the service in a JVM of its own, which a test can kill. */
final class ServingJvm implements AutoCloseable {
    private static final Pattern PORT = Pattern.compile("Port (\\d+)\\.");

    private final Process process;
    private final Path log;

    ServingJvm(MySqlServer server, String url, Path log) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-Dkeylock.wait-timeout=1s",
                "-cp",
                System.getProperty("java.class.path"),
                ServingJvm.class.getName()));
        command.addAll(List.of(arguments(server, url)));
        this.log = log;
        this.process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    static String[] arguments(MySqlServer server, String url) {
        return new String[] {
            "--spring.profiles.active=mysql,serve",
            "--server.port=0",
            "--reservation.strategy=CLAIM",
            // A connection for each caller, so that all of them meet in the database.
            "--spring.datasource.hikari.maximum-pool-size=20",
            "--spring.datasource.url=" + url,
            "--spring.datasource.username=" + server.username(),
            "--spring.datasource.password=" + server.password()
        };
    }

    public static void main(String[] args) throws IOException {
        String port = SpringApplication.run(ReservationApplication.class, args)
                .getEnvironment()
                .getProperty("local.server.port");
        System.out.println("Port " + port + ".");
        // The input ends with the test's JVM, however that ends.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    int awaitPort() throws IOException, InterruptedException {
        while (process.isAlive()) {
            Matcher port = PORT.matcher(Files.readString(log));
            if (port.find()) {
                return Integer.parseInt(port.group(1));
            }
            Thread.sleep(50);
        }
        throw new AssertionError("The instance did not start:\n" + Files.readString(log));
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
