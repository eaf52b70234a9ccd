package io.keylock.spring.micrometer;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockListener.Refusal;
import io.keylock.KeyLockListener.Request;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The meters of one backend, key type and mode, which serve all its requests. Each counter starts at zero, so that the first
 * timeout shows as a rise.
 */
final class TypeMeters implements Request {
    private static final long WAITER = 1;
    private static final long HOLDER = 1L << 32;

    private final Timer wait;
    private final Timer hold;
    private final Counter acquired;
    private final Map<Refusal, Counter> refused = new EnumMap<>(Refusal.class);
    private final Counter losses;

    /** Holders in the upper half and waiters in the lower, so that a waiter becomes a holder in one step. */
    private final AtomicLong present = new AtomicLong();

    TypeMeters(MeterRegistry registry, Tags ofType, String mode) {
        Tags tags = ofType.and("mode", mode);
        wait = Timer.builder("keylock.wait")
                .description("From asking for a key until it is acquired or refused")
                .tags(tags)
                .register(registry);
        hold = Timer.builder("keylock.hold")
                .description("From acquiring a key until it is released, after its transaction")
                .tags(tags)
                .register(registry);
        acquired = requests(registry, tags, "acquired");
        for (Refusal reason : Refusal.values()) {
            refused.put(reason, requests(registry, tags, reason.name().toLowerCase(Locale.ROOT)));
        }
        losses = Counter.builder("keylock.losses")
                .description("Locks found lost while they were held")
                .tags(tags)
                .register(registry);
        retries(registry, ofType);
        skips(registry, ofType);
        Gauge.builder("keylock.waiters", () -> present.get() % HOLDER)
                .description("Threads that are asking for a key")
                .tags(tags)
                .register(registry);
        Gauge.builder("keylock.holders", () -> present.get() / HOLDER)
                .description("Holds of keys, one for each holder")
                .tags(tags)
                .register(registry);
    }

    Request requested() {
        present.addAndGet(WAITER);
        return this;
    }

    static Counter skips(MeterRegistry registry, Tags tags) {
        return Counter.builder("keylock.skips")
                .description("Calls with oncePer that were not due, or found their key busy")
                .tags(tags)
                .register(registry);
    }

    /** Like the skips, it counts calls and not requests, and has no mode. */
    static Counter retries(MeterRegistry registry, Tags tags) {
        return Counter.builder("keylock.retries")
                .description("Repeated runs of @KeyLocked methods")
                .tags(tags)
                .register(registry);
    }

    @Override
    public void acquired(Duration waited) {
        present.addAndGet(HOLDER - WAITER);
        acquired.increment();
        wait.record(waited);
    }

    @Override
    public void refused(Refusal reason, Duration waited) {
        present.addAndGet(-WAITER);
        requireNonNull(refused.get(reason)).increment();
        wait.record(waited);
    }

    @Override
    public void lost() {
        losses.increment();
    }

    @Override
    public void released(Duration held) {
        present.addAndGet(-HOLDER);
        hold.record(held);
    }

    private static Counter requests(MeterRegistry registry, Tags tags, String outcome) {
        return Counter.builder("keylock.requests")
                .description("Requests for a key, by how their wait ended")
                .tags(tags)
                .tag("outcome", outcome)
                .register(registry);
    }
}
