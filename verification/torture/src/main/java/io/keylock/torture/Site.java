package io.keylock.torture;

import static java.util.Objects.requireNonNull;

import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A place where one client after another runs, with its own links to the servers. */
final class Site implements AutoCloseable {
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    final FaultProxy toDatabase;
    final List<FaultProxy> toRedis = new ArrayList<>();

    private final Map<String, String> settings = new HashMap<>();
    private final Journal journal;
    private final Path errors;
    private @Nullable ClientProcess client;

    Site(Plan plan, Servers servers, Journal journal, Path errors) {
        this.journal = journal;
        this.errors = errors;
        toDatabase = FaultProxy.to(servers.database.port());
        settings.put("subject", plan.subject().name());
        settings.put("seed", String.valueOf(plan.seed()));
        settings.put("url", servers.database.url().apply(toDatabase.port()) + servers.database.clientOptions());
        settings.put("user", servers.database.username());
        settings.put("password", servers.database.password());
        if (servers.hasRedis()) {
            settings.put("master", servers.redis().masterName());
            settings.put("sentinels", String.join(",", servers.redis().addresses()));
            for (RedisServer server :
                    List.of(servers.redis().primary(), servers.redis().replica())) {
                FaultProxy link = FaultProxy.to(server.port());
                toRedis.add(link);
                settings.put("proxy." + server.port(), String.valueOf(link.port()));
            }
        }
    }

    ClientProcess client() {
        return requireNonNull(client);
    }

    /** Kills the present client, if one runs. */
    void restart() throws IOException, InterruptedException {
        if (client != null) {
            client.kill();
        }
        client = ClientProcess.start(CLIENTS.incrementAndGet(), settings, journal, errors);
    }

    @Override
    public void close() {
        try (toDatabase) {
            toRedis.forEach(FaultProxy::close);
            if (client != null) {
                client.kill();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
