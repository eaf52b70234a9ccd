package io.keylock.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One installation of PostgreSQL, and how to start it on fresh data. */
final class Postgres {
    static final String SUPERUSER = "postgres";

    private static final Program PROGRAM = new Program("postgres", "postgresql", "18");
    private static final String NOBODY = "65534";
    private static final List<String> AS_NOBODY =
            List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
    private static final List<String> SEEN_AS_NOBODY =
            List.of("unshare", "--user", "--map-user=" + NOBODY, "--map-group=" + NOBODY);

    /** Light and quick. A commit survives a killed server, though not a power cut. */
    private static final List<String> DEFAULTS = List.of("--fsync=off", "--max_connections=300", "--jit=off");

    private final Path binary;
    private final List<String> user;

    private Postgres(Path binary) {
        try {
            this.binary = binary.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.user = userFor(this.binary);
    }

    /** A server, not yet started, whose superuser has the given password. The given options override ours. */
    static Host host(String password, List<String> extraOptions, boolean standby) {
        List<String> options = new ArrayList<>(DEFAULTS);
        options.addAll(extraOptions);
        Path binary = PROGRAM.chosen().orElse(null);
        if (binary == null) {
            Optional<Host> container = standby
                    ? Optional.empty()
                    : Container.tryStart(
                            "postgres:" + PROGRAM.version(), 5432, Map.of("POSTGRES_PASSWORD", password), options);
            if (container.isPresent()) {
                return container.get();
            }
            binary = PROGRAM.findOrInstall(found -> true);
        }
        Postgres postgres = new Postgres(binary);
        // SIGQUIT is as abrupt as a crash, but also ends the sessions' processes and frees shared memory.
        return new ChildProcess(
                "postgresql",
                "QUIT",
                (directory, port) -> postgres.prepare(directory, port, password, options, standby));
    }

    /** PostgreSQL will not run as root. Below a directory that only root can enter, root has to seem another user. */
    private static List<String> userFor(Path binary) {
        if (!System.getProperty("user.name").equals("root")) {
            return List.of();
        }
        try {
            Program.run(join(AS_NOBODY, "test", "-x", binary.toString()));
            return AS_NOBODY;
        } catch (IllegalStateException | UncheckedIOException outOfReach) {
            return SEEN_AS_NOBODY;
        }
    }

    private List<String> prepare(Path directory, int port, String password, List<String> options, boolean standby)
            throws IOException {
        Path data = directory.resolve("data");
        Path secret = Files.writeString(directory.resolve("password"), password);
        if (user.equals(AS_NOBODY)) {
            Program.run(List.of("chown", "-R", NOBODY + ":" + NOBODY, directory.toString()));
        }
        Program.run(join(
                user,
                binary.resolveSibling("initdb").toString(),
                "--pgdata=" + data,
                "--no-sync",
                "--encoding=UTF8",
                "--locale=C",
                "--username=" + SUPERUSER,
                "--pwfile=" + secret,
                "--auth=scram-sha-256"));
        if (standby) {
            Program.run(join(user, "touch", data.resolve("standby.signal").toString()));
        }
        List<String> command = new ArrayList<>(join(
                user,
                binary.toString(),
                "-D",
                data.toString(),
                "--listen_addresses=" + Loopback.ADDRESS,
                "--port=" + port,
                "--unix_socket_directories="));
        command.addAll(options);
        return command;
    }

    private static List<String> join(List<String> prefix, String... command) {
        return Stream.concat(prefix.stream(), Stream.of(command)).toList();
    }
}
