package io.keylock.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The backend's one thread, which renews leases and repeats failed releases, and ends when there are none. It sweeps over
 * all leases, so that a short call pays for no timer of its own.
 *
 * <p>A sweep clears its flag and then looks at the set; a holder enters the set and then looks at the flag. So no lease
 * is left without a sweep.
 */
final class Upkeep {

    /** Enough to fill a batch, and too few to keep a caller's command waiting behind them. */
    private static final int RENEWALS_AT_ONCE = 128;

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private record Unreleased(Claim claim, long until) {}

    private final Map<String, Unreleased> unreleased = new ConcurrentHashMap<>();
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean sweepPlanned = new AtomicBoolean();
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, Upkeep::newThread, new DiscardPolicy());
    private final Duration pause;

    Upkeep(Duration lease) {
        Duration tenth = lease.dividedBy(10);
        pause = tenth.compareTo(LONGEST_PAUSE) < 0 ? tenth : LONGEST_PAUSE;
        thread.setKeepAliveTime(1, SECONDS);
        thread.allowCoreThreadTimeOut(true);
    }

    void add(Lease lease) {
        leases.add(lease);
        planSweep();
    }

    void remove(Lease lease) {
        leases.remove(lease);
    }

    /** Repeats a failed release for the length of a lease. One for each key is enough: that of its latest claim. */
    void keepReleasing(Claim claim) {
        Unreleased entry =
                new Unreleased(claim, System.nanoTime() + claim.client.lease().toNanos());
        // Whoever puts in the key's first entry starts its loop, which ends only by taking an entry out.
        boolean[] first = {false};
        unreleased.compute(claim.key, (key, earlier) -> {
            first[0] = earlier == null;
            return earlier == null || earlier.claim().number < claim.number ? entry : earlier;
        });
        if (first[0]) {
            later(RETRY_PAUSE, () -> releaseAgain(claim.key));
        }
    }

    void close() {
        thread.shutdownNow();
    }

    private void releaseAgain(String key) {
        Unreleased entry = requireNonNull(unreleased.get(key));
        var unused = entry.claim().release().whenComplete((mine, failure) -> {
            boolean over = failure == null || System.nanoTime() - entry.until() > 0;
            if (!over || !unreleased.remove(key, entry)) {
                later(RETRY_PAUSE, () -> releaseAgain(key));
            }
        });
    }

    private void later(Duration delay, Runnable task) {
        var unused = thread.schedule(task, delay.toNanos(), NANOSECONDS);
    }

    private void planSweep() {
        if (!sweepPlanned.get() && sweepPlanned.compareAndSet(false, true)) {
            later(pause, this::sweep);
        }
    }

    private void sweep() {
        Semaphore inFlight = new Semaphore(RENEWALS_AT_ONCE);
        try {
            for (Lease lease : leases) {
                if (lease.startRenewal()) {
                    // Not for long: one silent node of a cluster must not hold up the leases on the others.
                    if (!inFlight.tryAcquire(50, MILLISECONDS)) {
                        inFlight = new Semaphore(RENEWALS_AT_ONCE - 1);
                    }
                    Semaphore taken = inFlight;
                    var unused = lease.renew().whenComplete((stands, failure) -> taken.release());
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } finally {
            sweepPlanned.set(false);
            if (!leases.isEmpty()) {
                planSweep();
            }
        }
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "keylock-redis-upkeep", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Upkeep.class.getClassLoader());
        return thread;
    }
}
