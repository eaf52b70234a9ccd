package io.keylock.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** A run's own directory, with what it takes to trace a violation. */
final class Trace implements AutoCloseable {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSS");

    final Path directory;
    private final PrintStream events;

    Trace(Path parent, Plan plan) throws IOException {
        directory = Files.createTempDirectory(Files.createDirectories(parent), plan.subject() + "-" + plan.seed() + "-")
                .toAbsolutePath();
        events = new PrintStream(directory.resolve("events.log").toFile(), UTF_8);
    }

    /** Faults and the clients' logs share one file, and so one clock. */
    void note(String event) {
        events.println(TIME.format(LocalTime.now(ZoneId.systemDefault())) + " " + event);
    }

    void keepTables(JdbcTemplate jdbc) throws IOException {
        for (String table : List.of("account", "transfer")) {
            Files.write(
                    directory.resolve(table + ".txt"),
                    jdbc.queryForList("SELECT * FROM " + table).stream()
                            .map(Object::toString)
                            .toList());
        }
        Files.write(
                directory.resolve("overlaps.txt"),
                jdbc.queryForList("""
                SELECT account, moves, MIN(id) AS one_transfer, MAX(id) AS other_transfer
                FROM (SELECT id, payer AS account, payer_moves AS moves FROM transfer
                      UNION ALL SELECT id, payee, payee_moves FROM transfer) AS seen
                GROUP BY account, moves HAVING COUNT(*) > 1 ORDER BY moves""").stream().map(Object::toString).toList());
    }

    @Override
    public void close() {
        events.close();
    }
}
