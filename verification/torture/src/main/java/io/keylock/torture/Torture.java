package io.keylock.torture;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Subject;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs one plan: faults at its pace while the clients transfer; then rest, shutdown and the audit. */
final class Torture {
    private static final int MOST_FAILED_STARTS = 30;

    private final Plan plan;
    private final Servers servers;
    private final Trace trace;
    private final Injector injector;
    private final List<Site> sites = new ArrayList<>();
    private final Journal journal = new Journal();
    private final long start = System.nanoTime();
    private int failedStarts;

    private Torture(Plan plan, Servers servers, Trace trace) {
        this.plan = plan;
        this.servers = servers;
        this.trace = trace;
        this.injector = new Injector(plan, servers);
    }

    /** The run's {@link Trace} goes below the directory. */
    static Verdict run(Plan plan, Path directory, PrintStream progress) throws IOException, InterruptedException {
        try (Trace trace = new Trace(directory, plan);
                Servers servers = new Servers(plan.subject())) {
            Torture torture = new Torture(plan, servers, trace);
            try {
                return torture.run(progress);
            } finally {
                torture.sites.forEach(Site::close);
            }
        }
    }

    private Verdict run(PrintStream progress) throws IOException, InterruptedException {
        servers.requireSyncing();
        for (int i = 0; i < (plan.subject() == Subject.MEMORY ? 1 : 3); i++) {
            sites.add(new Site(plan, i == 0 && plan.subject().hasBoot(), servers, journal, trace));
            sites.get(i).restart();
        }
        try (Storm storm = new Storm(plan, sites, injector, trace)) {
            awaitProgress(storm);
            rage(storm, progress);
            while (!hasEnoughTransfers() && !isOutOfTime()) {
                watch(storm);
            }
            awaitProgress(storm);
            windDown();
            Map<String, String> syncing = servers.requireSyncing();
            Verdict verdict = new Verdict(
                    plan, storm.tally(), syncing, journal, Audit.of(servers.jdbc, journal), elapsed(), trace.directory);
            if (!verdict.passed()) {
                trace.keepTables(servers.jdbc);
            }
            Files.writeString(trace.directory.resolve("verdict.txt"), verdict.text());
            return verdict;
        }
    }

    /** A run that has fallen behind catches up, at no more than one and a half times its pace. */
    private void rage(Storm storm, PrintStream progress) throws IOException, InterruptedException {
        long gap = Duration.ofMinutes(1).toNanos() / plan.pace();
        long first = System.nanoTime();
        long latest = first - gap;
        while (!storm.isCalm() || (storm.begun() < plan.faults() && !isOutOfTime())) {
            long now = System.nanoTime();
            if (now - first >= storm.begun() * gap
                    && now - latest >= gap * 2 / 3
                    && !isOutOfTime()
                    && storm.beginNext()) {
                latest = now;
                if (storm.begun() % 100 == 0) {
                    progress.printf(
                            "%s: %d faults, %d transfers, %d s%n",
                            plan.subject(),
                            storm.begun(),
                            journal.acknowledged.get(),
                            elapsed().toSeconds());
                }
            }
            watch(storm);
        }
    }

    /** A client that is stuck or dead is noted and replaced, so that the run goes on. */
    private void watch(Storm storm) throws IOException, InterruptedException {
        Thread.sleep(10);
        storm.collect();
        for (Site site : sites) {
            ClientProcess client = site.client();
            if (storm.isHandlingProcessOf(site) || (client.isAlive() && !client.isStuckFor(plan.patience()))) {
                continue;
            }
            // One that never started met a fault while it connected, and an application would be started again too.
            if (client.isAlive() || client.hasStarted()) {
                journal.stalls.add(client + " made no progress at " + elapsed().toSeconds() + " s");
            } else if (++failedStarts > MOST_FAILED_STARTS || storm.begun() == 0) {
                throw new IOException("The clients do not start. See their logs in " + trace.directory);
            }
            trace.note("REPLACED " + client);
            site.restart();
        }
    }

    /** Until each client has a further transfer acknowledged. */
    private void awaitProgress(Storm storm) throws IOException, InterruptedException {
        long since = System.nanoTime();
        int stalls = journal.stalls.size();
        while (journal.stalls.size() == stalls
                && !sites.stream()
                        .allMatch(site ->
                                site.client().hasProgressedWithin(Duration.ofNanos(System.nanoTime() - since)))) {
            watch(storm);
        }
    }

    private boolean hasEnoughTransfers() {
        return journal.acknowledged.get() >= plan.transfers()
                && (!plan.subject().hasBoot() || journal.annotated.get() >= plan.transfers() / 10);
    }

    /** Locks are looked for while the clients run and vanished hosts are still silent, since a close would free them. */
    private void windDown() throws IOException, InterruptedException {
        trace.note("WINDING DOWN");
        for (Site site : sites) {
            site.client().tell(Client.REST);
        }
        if (!Waits.until(plan.patience(), () -> sites.stream().allMatch(site -> site.client().resting))) {
            journal.stalls.add("a client did not come to rest");
        }
        if (plan.subject().hasGroups()) {
            takeAllPermits();
        }
        if (!Waits.until(plan.patience(), () -> servers.locks().isEmpty())) {
            servers.locks().forEach(lock -> journal.leftBehind.add("the lock " + lock));
        }
        injector.closeSilentConnections();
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
        if (!Waits.until(plan.patience(), () -> sites.stream().allMatch(site -> site.client().holding))) {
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
