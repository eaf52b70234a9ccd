package io.keylock.testkit.server;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A real MySQL on a free loopback port, with data that is thrown away. It ends with the JVM at the latest.
 *
 * <p>It is the first of these: the binary named by the system property {@code keylock.test.mysqld} or the environment
 * variable {@code KEYLOCK_TEST_MYSQLD}, which may be MariaDB; a Docker container; MySQL's {@code mysqld} on the PATH;
 * conda-forge's, which {@code micromamba} installs into the project's {@code .cache}.
 */
public final class MySqlServer extends SqlServer {

    private static @Nullable MySqlServer shared;

    private MySqlServer(boolean isShared, List<String> options) {
        super("MySQL", isShared, password -> Mysqld.host(password, options));
    }

    /** The server that all tests of this JVM share, started at the first call. Closing it does nothing. */
    public static synchronized MySqlServer shared() {
        if (shared == null) {
            shared = new MySqlServer(true, List.of());
        }
        return shared;
    }

    /**
     * Starts a server of the caller's own.
     *
     * @param extraOptions options of {@code mysqld}, which override the defaults: no binary log, no doublewrite buffer,
     *     {@code --innodb-flush-log-at-trx-commit=2} and 500 connections
     */
    public static MySqlServer start(String... extraOptions) {
        return new MySqlServer(false, List.of(extraOptions));
    }

    /** Creates an empty schema and returns its name. */
    public String newSchema() {
        return createDatabase();
    }

    @Override
    public String jdbcUrl(String schema, int port) {
        return "jdbc:mysql://" + Loopback.ADDRESS + ":" + port + "/" + schema + "?allowPublicKeyRetrieval=true";
    }

    @Override
    public String username() {
        return "root";
    }

    @Override
    String adminUrl() {
        return jdbcUrl("") + "&connectTimeout=10000&socketTimeout=60000";
    }
}
