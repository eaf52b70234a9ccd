package io.keylock.torture;

import io.keylock.testkit.server.FaultProxy;
import io.keylock.torture.client.Client;
import io.keylock.torture.client.Settings;
import io.keylock.torture.client.Subject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.dao.DataAccessException;

/** Brings faults about, on any number of threads. */
final class Injector {
    private static final Duration SOON = Duration.ofSeconds(5);

    private final Plan plan;
    private final Servers servers;
    private final Queue<Runnable> silentConnections = new ConcurrentLinkedQueue<>();

    Injector(Plan plan, Servers servers) {
        this.plan = plan;
        this.servers = servers;
    }

    /**
     * The fault is over on return, except that a new client is still starting and a vanished host stays silent.
     *
     * @return false if it found nothing to hit
     */
    boolean inject(Fault fault, Site site, Random random) throws IOException, InterruptedException {
        Duration lease = (fault.isLong() ? Settings.DEFAULT : Settings.SHORT).longestLease();
        long pastTheLease = (long) (lease.toMillis() * (fault.isLong() ? 1.1 : 1.2)) + random.nextInt(400);
        boolean onRedis = servers.hasRedis() && random.nextInt(3) > 0;
        List<FaultProxy> links = onRedis ? site.toRedis : List.of(site.toDatabase);
        switch (fault) {
            case KILLED_CLIENT -> site.restart();
            case SHUTDOWN_UNDER_LOAD -> {
                site.client().shutDown();
                site.restart();
            }
            case PAUSE, LONG_PAUSE -> site.client().pause(pastTheLease);
            case INTERRUPTS -> site.client().tell(Client.INTERRUPT);
            case INTERRUPTED_VIRTUAL_THREADS -> site.client().tell(Client.INTERRUPT_VIRTUAL);
            case KILLED_CONNECTIONS -> {
                return onRedis ? killInRedis(random) : killInDatabase(site, random);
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
            case VANISHED_HOST -> vanish(site);
            case DELAYED_COMMIT, LONG_DELAYED_COMMIT -> {
                return delayCommit(site, false, pastTheLease);
            }
            case ABANDONED_COMMIT -> {
                // From well within a lease to past it, and past the 2 s after which KeyLock ends such a session.
                return delayCommit(site, true, 100 + random.nextInt(2_400));
            }
            case DATABASE_RESTART -> servers.database.restart().run();
            case REDIS_RESTART -> servers.redis().primary().restart();
            case SENTINEL_FAILOVER -> servers.redis().failOver();
        }
        return true;
    }

    void closeSilentConnections() {
        silentConnections.forEach(Runnable::run);
    }

    /**
     * The proxy's kernel answers TCP keep-alives, so where only those would end a vanished host's sessions, the proxy
     * ends them in their place. KeyLock's lease on MySQL gets no such help, and one on Redis needs no connection to end.
     */
    private void vanish(Site site) {
        // As a TCP user timeout would. Redisson takes a silent connection again and again, and pings only an idle one.
        site.toRedis.forEach(link -> closeLater(link.abandonConnections(), SOON));
        Runnable end = site.toDatabase.abandonConnections();
        silentConnections.add(end);
        Subject subject = plan.subject();
        if (subject.usesPostgreSql() || subject == Subject.MEMORY || !subject.hasGroups()) {
            closeLater(end, subject == Subject.MEMORY ? SOON : plan.settings().longestLease());
        }
    }

    private static void closeLater(Runnable end, Duration delay) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
                .execute(end);
    }

    private static boolean delayCommit(Site site, boolean cutClient, long millis) throws InterruptedException {
        Optional<Runnable> delivery = site.toDatabase.holdNext(Duration.ofSeconds(2), cutClient);
        if (delivery.isPresent()) {
            Thread.sleep(millis);
            delivery.get().run();
        }
        return delivery.isPresent();
    }

    /** TCP never goes on after a gap, so the connections end with the fault. */
    private static void loseBytes(List<FaultProxy> links, Consumer<FaultProxy> loss, long millis)
            throws InterruptedException {
        links.forEach(loss);
        Thread.sleep(millis);
        links.forEach(FaultProxy::dropConnections);
        links.forEach(FaultProxy::heal);
    }

    private boolean killInRedis(Random random) {
        try {
            servers.redis().primary().command("CLIENT", "KILL", "TYPE", random.nextBoolean() ? "normal" : "pubsub");
            return true;
        } catch (UncheckedIOException | IllegalStateException restarting) {
            return false;
        }
    }

    /** Spares the sessions of vanished hosts and held commits, whose end is KeyLock's task. */
    private boolean killInDatabase(Site site, Random random) {
        int killed = 0;
        try {
            List<Servers.Session> sessions = new ArrayList<>(servers.clientConnections());
            List<Integer> ports = site.toDatabase.portsAtServer();
            // A server in a container sees other ports.
            if (sessions.stream().anyMatch(session -> ports.contains(session.clientPort()))) {
                sessions.removeIf(session -> !ports.contains(session.clientPort()));
            }
            Collections.shuffle(sessions, random);
            for (Servers.Session session : sessions.subList(0, Math.min(3, sessions.size()))) {
                servers.jdbc.execute(String.format(Locale.ROOT, servers.database.killFormat(), session.id()));
                killed++;
            }
        } catch (DataAccessException gone) {
            // Another fault has ended the session or the server meanwhile.
        }
        return killed > 0;
    }
}
