package io.keylock.testkit.server;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL on a free loopback port, with data that is thrown away. It ends with the JVM at the latest. The tests
 * need PostgreSQL's JDBC driver on their class path.
 *
 * <p>It is the first of these: the binary named by the system property {@code keylock.test.postgres} or the environment
 * variable {@code KEYLOCK_TEST_POSTGRES}; a Docker container; {@code postgres} on the PATH; conda-forge's, which {@code
 * micromamba} installs into the project's {@code .cache}.
 */
public final class PostgreSqlServer extends SqlServer {
    private static @Nullable PostgreSqlServer shared;

    private PostgreSqlServer(boolean isShared, boolean standby, List<String> options) {
        super("PostgreSQL", isShared, password -> Postgres.host(password, options, standby));
    }

    /** The server that all tests of this JVM share, started at the first call. Closing it does nothing. */
    public static synchronized PostgreSqlServer shared() {
        if (shared == null) {
            shared = new PostgreSqlServer(true, false, List.of());
        }
        return shared;
    }

    /**
     * Starts a server of the caller's own.
     *
     * @param extraOptions options of {@code postgres}, which override the defaults: {@code --fsync=off}, {@code --jit=off}
     *     and {@code --max_connections=300}
     */
    public static PostgreSqlServer start(String... extraOptions) {
        return new PostgreSqlServer(false, false, List.of(extraOptions));
    }

    /** Starts a hot standby that follows no primary. Its only database is {@code postgres}. */
    public static PostgreSqlServer startStandby() {
        return new PostgreSqlServer(false, true, List.of());
    }

    /** Creates an empty database and returns its name. */
    public String newDatabase() {
        return createDatabase();
    }

    @Override
    public String jdbcUrl(String database, int port) {
        return "jdbc:postgresql://" + Loopback.ADDRESS + ":" + port + "/" + database + "?sslmode=disable";
    }

    @Override
    public String username() {
        return Postgres.SUPERUSER;
    }

    /** What the server has logged since it was last started. */
    public String log() {
        return host.output();
    }

    @Override
    String adminUrl() {
        return jdbcUrl("postgres") + "&socketTimeout=60";
    }
}
