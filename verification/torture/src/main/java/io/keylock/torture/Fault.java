package io.keylock.torture;

import io.keylock.testkit.server.FaultProxy;
import io.keylock.torture.client.Client;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import org.springframework.dao.DataAccessException;

/** What goes wrong. Each is over when {@link #inject} returns, except that a new client is still starting. */
enum Fault {
    KILLED_CLIENT(6),
    SHUTDOWN_UNDER_LOAD(4),
    PAUSE_PAST_THE_LEASE(16),
    INTERRUPTS(40),
    KILLED_CONNECTIONS(54),
    DROPPED_LINK(34),
    DELAYED_LINK(16),
    DEAD_LINK(10),
    LOST_REPLIES(16),
    DATABASE_RESTART(2),
    REDIS_RESTART(3),
    SENTINEL_FAILOVER(1);

    /** In about 200 faults. The slow ones are rare. */
    private final int share;

    Fault(int share) {
        this.share = share;
    }

    /** One of each kind first, so that a short run meets them all, and then shuffled decks. */
    static List<Fault> schedule(int count, boolean withRedis, Random random) {
        List<Fault> kinds = new ArrayList<>(List.of(values()));
        kinds.removeIf(kind -> !withRedis && (kind == REDIS_RESTART || kind == SENTINEL_FAILOVER));
        List<Fault> schedule = new ArrayList<>(kinds);
        Collections.shuffle(schedule, random);
        while (schedule.size() < count) {
            List<Fault> deck = new ArrayList<>();
            kinds.forEach(kind -> deck.addAll(Collections.nCopies(kind.share, kind)));
            Collections.shuffle(deck, random);
            schedule.addAll(deck);
        }
        return schedule.subList(0, count);
    }

    boolean hitsAllClients() {
        return this == DATABASE_RESTART || this == REDIS_RESTART || this == SENTINEL_FAILOVER;
    }

    void inject(Site site, Servers servers, Random random) throws IOException, InterruptedException {
        long pastTheLease = Client.LEASE.toMillis() + 200 + random.nextInt(400);
        boolean onRedis = servers.hasRedis() && random.nextInt(3) > 0;
        List<FaultProxy> links = onRedis ? site.toRedis : List.of(site.toDatabase);
        switch (this) {
            case KILLED_CLIENT -> site.restart();
            case SHUTDOWN_UNDER_LOAD -> {
                site.client().shutDown();
                site.restart();
            }
            case PAUSE_PAST_THE_LEASE -> site.client().pause(pastTheLease);
            case INTERRUPTS -> site.client().tell(Client.INTERRUPT);
            case KILLED_CONNECTIONS -> {
                if (onRedis) {
                    servers.redis()
                            .primary()
                            .command("CLIENT", "KILL", "TYPE", random.nextBoolean() ? "normal" : "pubsub");
                } else {
                    killConnections(servers, random);
                }
            }
            case DROPPED_LINK -> links.forEach(FaultProxy::dropConnections);
            case DELAYED_LINK -> {
                Duration delay = Duration.ofMillis(10 + random.nextInt(150));
                links.forEach(link -> link.delay(delay));
                Thread.sleep(400);
                links.forEach(FaultProxy::heal);
            }
            case DEAD_LINK -> loseBytes(links, FaultProxy::blackHole, pastTheLease);
            case LOST_REPLIES -> loseBytes(links, FaultProxy::dropReplies, 50 + random.nextInt(200));
            case DATABASE_RESTART -> servers.database.restart().run();
            case REDIS_RESTART -> servers.redis().primary().restart();
            case SENTINEL_FAILOVER -> servers.redis().failOver();
        }
    }

    /** TCP never goes on after a gap, so the connections end with the fault. */
    private static void loseBytes(List<FaultProxy> links, Consumer<FaultProxy> loss, long millis)
            throws InterruptedException {
        links.forEach(loss);
        Thread.sleep(millis);
        links.forEach(FaultProxy::dropConnections);
        links.forEach(FaultProxy::heal);
    }

    private static void killConnections(Servers servers, Random random) {
        List<Long> ids = new ArrayList<>(servers.clientConnections());
        Collections.shuffle(ids, random);
        for (long id : ids.subList(0, Math.min(4, ids.size()))) {
            try {
                servers.jdbc.execute(String.format(Locale.ROOT, servers.database.killFormat(), id));
            } catch (DataAccessException alreadyGone) {
                // Its client has closed it meanwhile.
            }
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
