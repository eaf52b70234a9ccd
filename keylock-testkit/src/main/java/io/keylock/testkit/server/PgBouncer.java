package io.keylock.testkit.server;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A real PgBouncer on a free loopback port. It is the binary named by the system property {@code keylock.test.pgbouncer},
 * or else {@code pgbouncer} on the PATH or in {@code /usr/sbin}.
 */
public final class PgBouncer implements AutoCloseable {
    private static final String SETTINGS = """
            [databases]
            * = host=%1$s port=%2$s user=%3$s password=%4$s
            [pgbouncer]
            listen_addr = %1$s
            listen_port = %5$s
            unix_socket_dir =
            auth_type = any
            pool_mode = %6$s
            server_round_robin = 1
            ignore_startup_parameters = extra_float_digits
            """;

    private final PostgreSqlServer server;
    private final Host host;

    private PgBouncer(PostgreSqlServer server, String mode) {
        String binary = binary();
        this.server = server;
        this.host = new ChildProcess("pgbouncer", (directory, port) -> {
            Path settings = Files.writeString(
                    directory.resolve("pgbouncer.ini"),
                    SETTINGS.formatted(
                            Loopback.ADDRESS, server.port(), server.username(), server.password(), port, mode));
            return System.getProperty("user.name").equals("root")
                    ? List.of(binary, "-u", "nobody", settings.toString())
                    : List.of(binary, settings.toString());
        });
    }

    /**
     * Starts one for all databases of a server.
     *
     * @param mode {@code session} or {@code transaction}
     */
    public static PgBouncer before(PostgreSqlServer server, String mode) {
        PgBouncer pooler = new PgBouncer(server, mode);
        try {
            SqlStartUp.run(
                    "PgBouncer",
                    pooler.host,
                    () -> DriverManager.getConnection(
                            pooler.jdbcUrl("postgres"), server.username(), server.password()));
            return pooler;
        } catch (RuntimeException e) {
            pooler.close();
            throw e;
        }
    }

    /** The URL of a database, without credentials. It prepares no statements, which only newer versions can follow. */
    public String jdbcUrl(String database) {
        return server.jdbcUrl(database, host.port()) + "&prepareThreshold=0";
    }

    /** Ends it. */
    @Override
    public void close() {
        host.close();
    }

    private static String binary() {
        return Optional.ofNullable(System.getProperty("keylock.test.pgbouncer"))
                .or(() -> Stream.concat(Program.onPath("pgbouncer"), Stream.of(Path.of("/usr/sbin/pgbouncer")))
                        .filter(Program::isProgram)
                        .findFirst()
                        .map(Path::toString))
                .orElseThrow(
                        () -> new IllegalStateException("This needs a real PgBouncer. Install the package pgbouncer,"
                                + " or name a binary with -Dkeylock.test.pgbouncer=PATH."));
    }
}
