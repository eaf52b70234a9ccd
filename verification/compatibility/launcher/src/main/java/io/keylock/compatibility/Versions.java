package io.keylock.compatibility;

import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import io.keylock.testkit.server.RedisServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/** Asks this JVM, the libraries that it loads and the servers that its tests get what they really are. */
final class Versions {
    private static final String NUMBER = "(\\d+(?:\\.\\d+)+)";

    private Versions() {}

    /** What stands in the place of a product, as name and version. Asked for MySQL, it may answer MariaDB. */
    static String inPlaceOf(String product) throws ClassNotFoundException, SQLException {
        return switch (product) {
            case "Java" -> "Java " + System.getProperty("java.version");
            case "Boot" -> library(product, "org.springframework.boot.SpringApplication");
            case "Spring" -> library(product, "org.springframework.jdbc.core.JdbcTemplate");
            case "Redisson" -> library(product, "org.redisson.Redisson");
            case "Netty" -> library(product, "io.netty.channel.Channel");
            case "MySQL", "MariaDB" -> database();
            case "PostgreSQL" -> postgreSql();
            case "Redis", "Valkey" -> redis();
            default -> throw new IllegalArgumentException("Cannot tell the version of " + product);
        };
    }

    private static String library(String product, String className) throws ClassNotFoundException {
        String jar = Class.forName(className)
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        return product + " " + find("-" + NUMBER + "[^/]*\\.jar$", jar).orElse(jar);
    }

    private static String database() throws SQLException {
        MySqlServer server = MySqlServer.shared();
        try (Connection connection =
                DriverManager.getConnection(server.jdbcUrl(""), server.username(), server.password())) {
            String version = connection.getMetaData().getDatabaseProductVersion();
            return find(NUMBER + "-MariaDB", version)
                    .map(number -> "MariaDB " + number)
                    .orElse("MySQL " + version);
        }
    }

    private static String postgreSql() throws SQLException {
        PostgreSqlServer server = PostgreSqlServer.shared();
        try (Connection connection =
                DriverManager.getConnection(server.jdbcUrl("postgres"), server.username(), server.password())) {
            return "PostgreSQL "
                    + find(NUMBER, connection.getMetaData().getDatabaseProductVersion())
                            .orElseThrow();
        }
    }

    /** Valkey also reports a {@code redis_version}, that of the Redis from which it was forked. */
    private static String redis() {
        String info = RedisServer.shared().command("INFO", "server");
        return find("valkey_version:" + NUMBER, info)
                .map(number -> "Valkey " + number)
                .orElseGet(
                        () -> "Redis " + find("redis_version:" + NUMBER, info).orElseThrow());
    }

    private static Optional<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().findFirst().map(match -> match.group(1));
    }
}
