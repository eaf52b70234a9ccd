package io.keylock.examples.servers;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where an example keeps its locks and its data. */
final class ServerOptions {
    enum Backend {
        MEMORY,
        MYSQL,
        POSTGRESQL,
        REDIS
    }

    @Option(
            names = "--backend",
            paramLabel = "NAME",
            description = {
                "memory (the default): locks in the JVM, data in embedded H2.",
                "mysql: locks and data on a throw-away MySQL, or the one at --url.",
                "postgresql: the same on PostgreSQL.",
                "redis: locks on a throw-away Redis, or the one at --address; data in embedded H2."
            })
    @Nullable
    Backend backend;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "jdbc:mysql://HOST:PORT/SCHEMA or jdbc:postgresql://HOST:PORT/DATABASE; implies that backend."
                    + " The demo creates and leaves tables named keylock_demo_* (with --serve, keylock_idempotency too),"
                    + " and touches no other. nightly-sync first empties its own.")
    @Nullable
    String url;

    @Option(names = "--user", paramLabel = "NAME", description = "The account for --url.")
    @Nullable
    String user;

    @Option(
            names = "--password",
            paramLabel = "TEXT",
            description = "Its password; or set SPRING_DATASOURCE_PASSWORD, which other users cannot see.")
    @Nullable
    String password;

    @Option(
            names = "--address",
            paramLabel = "ADDRESS",
            description = "redis://[USER:PASSWORD@]HOST:PORT, or rediss:// for TLS; implies --backend redis."
                    + " The demo's keys begin with keylock-demo: and expire.")
    @Nullable
    String address;

    String profile() {
        Backend implied = url != null ? backendOf(url) : address != null ? Backend.REDIS : Backend.MEMORY;
        return (backend == null ? implied : backend).name().toLowerCase(Locale.ROOT);
    }

    Map<String, Object> properties() {
        Map<String, Object> properties = new HashMap<>();
        ExampleCommand.require(
                url == null || address == null, "--url is for a database and --address for Redis. Give one of them.");
        ExampleCommand.require(
                url != null || (user == null && password == null),
                "--user and --password belong to --url, which is missing.");
        if (url != null) {
            ExampleCommand.require(
                    url.matches("(?i)jdbc:(mysql|postgresql)://.+"),
                    "--url takes the form jdbc:mysql://HOST:PORT/SCHEMA or jdbc:postgresql://HOST:PORT/DATABASE."
                            + " A Redis goes after --address.");
            ExampleCommand.require(
                    backend != Backend.MEMORY && backend != Backend.REDIS,
                    "--backend " + profile() + " runs on embedded H2, and takes no --url.");
            ExampleCommand.require(
                    backend == null || backend == backendOf(url),
                    "--backend " + profile() + " takes a --url that begins with jdbc:" + profile() + "://.");
            properties.put("spring.datasource.url", lowerCaseScheme(url));
        }
        if (user != null) {
            properties.put("spring.datasource.username", user);
        }
        if (password != null) {
            properties.put("spring.datasource.password", password);
        }
        if (address != null) {
            String whole = address.contains("://") ? address : "redis://" + address;
            ExampleCommand.require(
                    whole.matches("(?i)rediss?://[^/].*"), "--address takes the form redis://HOST:PORT.");
            ExampleCommand.require(
                    profile().equals("redis"), "--address is for Redis, not for --backend " + profile() + ".");
            properties.put("spring.data.redis.url", lowerCaseScheme(whole));
        }
        return properties;
    }

    /** The environment without the variables that may be meant for another application, and lead to its servers. */
    Map<String, Object> withoutOtherServers(Map<String, Object> variables) {
        Map<String, Object> kept = new HashMap<>(variables);
        kept.keySet()
                .removeIf(name -> name.startsWith("SPRING_DATA_REDIS_")
                        || (url == null && name.matches("SPRING_DATASOURCE_(URL|USERNAME|PASSWORD)")));
        return kept;
    }

    private static Backend backendOf(String url) {
        return url.matches("(?i)jdbc:postgresql:.*") ? Backend.POSTGRESQL : Backend.MYSQL;
    }

    private static String lowerCaseScheme(String url) {
        int end = url.indexOf("://");
        return url.substring(0, end).toLowerCase(Locale.ROOT) + url.substring(end);
    }
}
