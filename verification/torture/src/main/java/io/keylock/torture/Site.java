package io.keylock.torture;

import static java.util.Objects.requireNonNull;

import io.keylock.testkit.server.FaultProxy;
import io.keylock.testkit.server.RedisServer;
import io.keylock.torture.client.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A place where one client after another runs, with its own links to the servers. */
final class Site implements AutoCloseable {
    private static final AtomicInteger CLIENTS = new AtomicInteger();

    final boolean boot;
    final FaultProxy toDatabase;
    final List<FaultProxy> toRedis = new ArrayList<>();

    private final Map<String, String> settings = new HashMap<>();
    private final Journal journal;
    private final Trace trace;
    private final boolean alone;
    private volatile @Nullable ClientProcess client;

    Site(Plan plan, boolean boot, Servers servers, Journal journal, Trace trace) {
        this.journal = journal;
        this.trace = trace;
        this.boot = boot;
        alone = plan.subject() == Subject.MEMORY;
        toDatabase = FaultProxy.to(servers.database.port(), Commits::new);
        settings.put("boot", String.valueOf(boot));
        settings.put("settings", plan.settings().name());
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
        if (alone) {
            // Locks in memory end with their JVM, so a commit must not be held back into the next one's life.
            toDatabase.abandonConnections().run();
        }
        client = ClientProcess.start(CLIENTS.incrementAndGet(), settings, journal, trace);
    }

    List<FaultProxy> links() {
        List<FaultProxy> links = new ArrayList<>(toRedis);
        links.add(toDatabase);
        return links;
    }

    @Override
    public String toString() {
        return client() + (boot ? " (Boot)" : "");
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
