package io.keylock.spring.micrometer;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockListener;
import io.keylock.Keys;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the {@code keylock.*} timers, counters and gauges, tagged by backend and key type. Boot adds one to its
 * {@code KeyLockSettings} bean. Have one for each registry, and share it among managers: a registry takes
 * each gauge only once.
 */
public final class KeyLockMetrics implements KeyLockListener {
    private final MeterRegistry registry;
    private final TypeCap types;
    private final Map<Series, TypeMeters> meters = new ConcurrentHashMap<>();

    private record Series(String backend, String type) {}

    /** Creates one for up to 100 key types. */
    public KeyLockMetrics(MeterRegistry registry) {
        this(registry, TypeCap.DEFAULT);
    }

    /** Creates one that tags the first {@code maxTypes} key types by name, and the rest as {@code other}. */
    public KeyLockMetrics(MeterRegistry registry, int maxTypes) {
        this.registry = requireNonNull(registry, "registry");
        this.types = new TypeCap(maxTypes);
    }

    @Override
    public Request requested(String backend, String key) {
        return metersOf(backend, Keys.typeOf(key)).requested();
    }

    @Override
    public void retrying(String backend, String type, Throwable failure) {
        metersOf(backend, type).retrying();
    }

    @Override
    public void skipped(String backend, String type) {
        metersOf(backend, type).skipped();
    }

    private TypeMeters metersOf(String backend, String type) {
        Series series = new Series(backend, types.tagFor(type));
        TypeMeters known = meters.get(series);
        return known != null
                ? known
                : meters.computeIfAbsent(series, first -> new TypeMeters(registry, first.backend(), first.type()));
    }
}
