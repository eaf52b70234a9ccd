package io.keylock.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * Sends a command at once while few are on their way, and otherwise together with those that gather meanwhile. Most of a
 * command's cost is the trip, so this multiplies what a busy instance can do and costs a quiet one nothing.
 *
 * <p>Commands wait only while trips are out, and the end of each trip starts the next. A trip that is not back when a
 * timer has fired twice stops counting, so a silent node or connection holds up no other. The monitor guards all state,
 * and is not held while sending or setting the timer, which may park and so pin a virtual thread.
 *
 * @param <C> a command
 */
final class Pipeline<C> {
    private static final int TRIPS_AT_ONCE = 2;
    private static final int LONGEST_BATCH = 128;
    private static final Executor TIMER = CompletableFuture.delayedExecutor(10, MILLISECONDS, Runnable::run);

    /** A timer this late was never started, since an error struck the thread that claimed it. */
    private static final long TIMER_LOST_NANOS = MILLISECONDS.toNanos(100);

    private final Function<List<C>, CompletableFuture<?>> sender;

    @GuardedBy("this")
    private final Queue<C> waiting = new ArrayDeque<>();

    @GuardedBy("this")
    private final Set<Trip> trips = new HashSet<>();

    @GuardedBy("this")
    private boolean timerSet;

    @GuardedBy("this")
    private long timerSetAt;

    private static final class Trip {
        boolean seenByTimer;
    }

    /** The sender neither blocks nor throws, and its result completes when the trip is over. */
    Pipeline(Function<List<C>, CompletableFuture<?>> sender) {
        this.sender = sender;
    }

    void send(C command) {
        synchronized (this) {
            waiting.add(command);
        }
        flush();
    }

    private void flush() {
        while (true) {
            Trip trip = new Trip();
            List<C> batch = depart(trip);
            if (batch.isEmpty()) {
                if (claimTimer()) {
                    TIMER.execute(this::forgetSlowTrips);
                }
                return;
            }
            CompletableFuture<?> result = sender.apply(batch);
            if (result.isDone()) {
                // In a loop, since refusals that come at once would recurse without bound.
                arrive(trip);
            } else {
                var unused = result.whenComplete((reply, failure) -> {
                    arrive(trip);
                    flush();
                });
            }
        }
    }

    private synchronized List<C> depart(Trip trip) {
        if (waiting.isEmpty() || trips.size() >= TRIPS_AT_ONCE) {
            return List.of();
        }
        trips.add(trip);
        List<C> batch = new ArrayList<>();
        while (!waiting.isEmpty() && batch.size() < LONGEST_BATCH) {
            batch.add(waiting.remove());
        }
        return batch;
    }

    private synchronized boolean claimTimer() {
        if (waiting.isEmpty() || (timerSet && System.nanoTime() - timerSetAt < TIMER_LOST_NANOS)) {
            return false;
        }
        timerSetAt = System.nanoTime();
        timerSet = true;
        return true;
    }

    private synchronized void arrive(Trip trip) {
        trips.remove(trip);
    }

    private void forgetSlowTrips() {
        synchronized (this) {
            timerSet = false;
            trips.removeIf(trip -> trip.seenByTimer);
            trips.forEach(trip -> trip.seenByTimer = true);
        }
        flush();
    }
}
