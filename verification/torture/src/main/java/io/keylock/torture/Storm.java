package io.keylock.torture;

import io.keylock.torture.Fault.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The faults of a run, each on a thread of its own. One begins only at a client that is making transfers, and counts only
 * if it hit something. All methods are for the torture's one thread.
 */
final class Storm implements AutoCloseable {
    private static final Duration WORKING = Duration.ofSeconds(3);

    /** How many later faults may pass one that cannot begin. */
    private static final int LOOK_AHEAD = 8;

    private record Due(Fault fault, long seed) {}

    private static final class Running {
        final Due due;
        final Site site;
        final Future<Boolean> hit;
        boolean overlapped;

        Running(Due due, Site site, Future<Boolean> hit) {
            this.due = due;
            this.site = site;
            this.hit = hit;
        }
    }

    /** The faults that are over, how many of those met another in time, and how many of a kind ended a Boot client. */
    record Tally(Map<Fault, Integer> injected, int overlapped, int bootClientsEnded) {
        int total() {
            return injected.values().stream().mapToInt(count -> count).sum();
        }
    }

    private final List<Site> sites;
    private final Injector injector;
    private final Trace trace;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Due> due = new ArrayList<>();
    private final List<Running> running = new ArrayList<>();
    private final Map<Fault, Integer> injected = new EnumMap<>(Fault.class);
    private int overlapped;
    private int bootClientsEnded;
    private int numbers;

    Storm(Plan plan, List<Site> sites, Injector injector, Trace trace) {
        this.sites = sites;
        this.injector = injector;
        this.trace = trace;
        Random random = new Random(plan.seed());
        // A source for each, so that what one fault draws does not change the next.
        Fault.schedule(plan, random).forEach(fault -> due.add(new Due(fault, random.nextLong())));
    }

    Tally tally() {
        return new Tally(new EnumMap<>(injected), overlapped, bootClientsEnded);
    }

    int begun() {
        return tally().total() + running.size();
    }

    boolean isCalm() {
        return running.isEmpty();
    }

    boolean isHandlingProcessOf(Site site) {
        return running.stream()
                .anyMatch(other -> other.site.equals(site) && other.due.fault().target == Target.PROCESS);
    }

    /** Returns whether any fault could begin. */
    boolean beginNext() {
        for (int i = 0; i < Math.min(LOOK_AHEAD, due.size()); i++) {
            List<Site> victims = new ArrayList<>(sites);
            Collections.shuffle(victims, new Random(due.get(i).seed()));
            for (Site site : victims) {
                if (canBegin(due.get(i).fault(), site)) {
                    begin(due.remove(i), site);
                    return true;
                }
            }
        }
        return false;
    }

    /** Counts the faults that are over. One that hit nothing is due again. */
    void collect() throws IOException, InterruptedException {
        for (Running over : running.stream().filter(each -> each.hit.isDone()).toList()) {
            running.remove(over);
            Fault fault = over.due.fault();
            try {
                if (over.hit.get()) {
                    injected.merge(fault, 1, Integer::sum);
                    overlapped += over.overlapped ? 1 : 0;
                    bootClientsEnded += fault.endsTheClient() && over.site.boot ? 1 : 0;
                } else {
                    due.add(0, new Due(fault, over.due.seed() + 1));
                }
            } catch (ExecutionException failure) {
                throw new IOException("Could not inject the fault '" + fault + "'. See " + trace.directory, failure);
            }
        }
    }

    private boolean canBegin(Fault fault, Site site) {
        // Every other one of these goes to the Boot client, starting with the first kill.
        int turn = injected.getOrDefault(fault, 0) + (fault == Fault.KILLED_CLIENT ? 0 : 1);
        if (fault.endsTheClient() && sites.size() > 1 && sites.get(0).boot && site.boot != (turn % 2 == 0)) {
            return false;
        }
        return site.client().isAlive()
                && site.client().hasProgressedWithin(WORKING)
                && running.stream().noneMatch(other -> excludes(other, fault, site));
    }

    private static boolean excludes(Running other, Fault fault, Site site) {
        Fault present = other.due.fault();
        if (fault.target == Target.DATABASE || fault.target == Target.REDIS) {
            return present.target == fault.target;
        }
        boolean isCommand = fault == Fault.INTERRUPTS || fault == Fault.INTERRUPTED_VIRTUAL_THREADS;
        return other.site.equals(site)
                && ((present.target == fault.target && fault.target != Target.CLIENT)
                        || present == Fault.KILLED_CLIENT
                        || (present == Fault.SHUTDOWN_UNDER_LOAD && isCommand));
    }

    private void begin(Due next, Site site) {
        Target target = next.fault().target;
        String name = "FAULT " + ++numbers + " " + next.fault()
                + (target == Target.DATABASE || target == Target.REDIS ? "" : " at " + site);
        Running begun = new Running(next, site, threads.submit(() -> {
            trace.note(name + " begins");
            boolean hit = injector.inject(next.fault(), site, new Random(next.seed()));
            trace.note(name + (hit ? " ends" : " hit nothing"));
            return hit;
        }));
        for (Running other : running) {
            other.overlapped = true;
            begun.overlapped = true;
        }
        running.add(begun);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
