package io.keylock.torture;

import io.keylock.torture.client.Client;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Runs one plan: a fault, a share of the transfers, the next fault; then rest, shutdown and the audit. */
final class Torture {
    private final Plan plan;
    private final Servers servers;
    private final List<Site> sites;
    private final Journal journal;
    private final Map<Fault, Integer> injected = new EnumMap<>(Fault.class);
    private final long start = System.nanoTime();
    private String latest = "the start";

    private Torture(Plan plan, Servers servers, List<Site> sites, Journal journal) {
        this.plan = plan;
        this.servers = servers;
        this.sites = sites;
        this.journal = journal;
    }

    /** The clients' warnings go to a file in the directory. */
    static Verdict run(Plan plan, Path directory, PrintStream progress) throws IOException, InterruptedException {
        Path errors = Files.writeString(Files.createDirectories(directory).resolve(plan.subject() + ".log"), "");
        Journal journal = new Journal();
        try (Servers servers = new Servers(plan.subject());
                Site first = new Site(plan, servers, journal, errors);
                Site second = new Site(plan, servers, journal, errors);
                Site third = new Site(plan, servers, journal, errors)) {
            return new Torture(plan, servers, List.of(first, second, third), journal).run(progress);
        }
    }

    private Verdict run(PrintStream progress) throws IOException, InterruptedException {
        for (Site site : sites) {
            site.restart();
        }
        Random random = new Random(plan.seed());
        int done = 0;
        for (Fault fault : Fault.schedule(plan.faults(), servers.hasRedis(), random)) {
            if (isOutOfTime()) {
                break;
            }
            // A source of its own, so that what one fault draws does not change the next.
            inject(fault, new Random(random.nextLong()));
            awaitTransfers((long) plan.transfers() * ++done / plan.faults());
            if (done % 50 == 0) {
                progress.printf(
                        "%s: %d faults, %d transfers, %d s%n",
                        plan.subject(),
                        done,
                        journal.acknowledged.get(),
                        elapsed().toSeconds());
            }
        }
        awaitTransfers(plan.transfers());
        windDown();
        return new Verdict(plan, injected, journal, Audit.of(servers.jdbc, journal), elapsed());
    }

    private void inject(Fault fault, Random random) throws IOException, InterruptedException {
        Site site = sites.get(random.nextInt(sites.size()));
        List<Site> victims = fault.hitsAllClients() ? sites : List.of(site);
        for (Site victim : victims) {
            awaitProgress(victim);
        }
        fault.inject(site, servers, random);
        victims.forEach(victim -> victim.client().progressed = false);
        injected.merge(fault, 1, Integer::sum);
        latest = fault + " at " + elapsed().toSeconds() + " s";
    }

    /** A client that is stuck is noted and replaced, so that the run goes on. */
    private void awaitProgress(Site site) throws IOException, InterruptedException {
        for (int life = 0; life < 3; life++) {
            ClientProcess client = site.client();
            if (Waits.until(() -> client.progressed || !client.isAlive()) && client.isAlive()) {
                return;
            }
            // One that never started met a fault while it connected, and an application would be started again too.
            if (client.isAlive() || client.hasStarted()) {
                journal.stalls.add("a client made no progress after " + latest);
            }
            site.restart();
        }
        throw new IOException("Three clients in a row made no transfer. See their log.");
    }

    private void awaitTransfers(long total) throws IOException, InterruptedException {
        while (journal.acknowledged.get() < total && !isOutOfTime()) {
            int before = journal.acknowledged.get();
            if (!Waits.until(() -> journal.acknowledged.get() > before)) {
                journal.stalls.add("no client made progress after " + latest);
                for (Site site : sites) {
                    site.restart();
                }
            }
        }
    }

    /** Locks are looked for while the clients still run, since closing a pool would free them. */
    private void windDown() throws IOException, InterruptedException {
        for (Site site : sites) {
            awaitProgress(site);
            site.client().tell(Client.REST);
        }
        if (!Waits.until(() -> sites.stream().allMatch(site -> site.client().resting))) {
            journal.stalls.add("a client did not come to rest");
        }
        if (plan.subject().hasGroups()) {
            takeAllPermits();
        }
        if (!Waits.until(() -> servers.locks().isEmpty())) {
            servers.locks().forEach(lock -> journal.leftBehind.add("the lock " + lock));
        }
        for (Site site : sites) {
            site.client().shutDown();
        }
        if (!Waits.until(() -> servers.clientConnections().isEmpty())) {
            journal.leftBehind.add("a connection in the database");
        }
    }

    /** Whatever became of their earlier holders, all can be out at once. */
    private void takeAllPermits() throws IOException, InterruptedException {
        for (Site site : sites) {
            site.client().tell(Client.HOLD);
        }
        if (!Waits.until(() -> sites.stream().allMatch(site -> site.client().holding))) {
            journal.stalls.add("a client did not answer when asked to take a permit");
        }
        for (Site site : sites) {
            site.client().tell("");
        }
    }

    private boolean isOutOfTime() {
        return elapsed().compareTo(plan.limit()) > 0;
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
