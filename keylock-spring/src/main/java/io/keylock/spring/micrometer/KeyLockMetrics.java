package io.keylock.spring.micrometer;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockListener;
import io.keylock.Keys;
import io.keylock.spi.LockMode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@code keylock.*} timers, counters and gauges, tagged by backend, key type and mode. Boot adds one to its
 * {@code KeyLockSettings} bean. Have one for each registry, and share it among managers: a registry takes
 * each gauge only once.
 */
public final class KeyLockMetrics implements KeyLockListener {
    private final MeterRegistry registry;
    private final TypeCap types;
    private final Map<Series, TypeMeters> meters = new ConcurrentHashMap<>();

    /**
     * Finds a key's meters without cutting its type out of it. A slot keeps its first entry, so that types which share one
     * cause no writes. Entries are immutable, and a thread that misses one only looks the meters up.
     */
    private final @Nullable Shortcut[] shortcuts = new Shortcut[512];

    private record Series(String backend, String type, String mode) {}

    private record Shortcut(Series series, TypeMeters meters) {
        boolean serves(String backend, String key, int typeLength, String mode) {
            return series.type().length() == typeLength
                    && key.startsWith(series.type())
                    && series.backend().equals(backend)
                    && series.mode().equals(mode);
        }
    }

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
        return requested(backend, key, LockMode.EXCLUSIVE);
    }

    @Override
    public Request requested(String backend, String key, LockMode mode) {
        int colon = key.indexOf(':');
        int ends = colon < 1 ? 0 : 31 * key.charAt(0) + key.charAt(colon - 1);
        int slot = (31 * ends + colon + backend.hashCode() + mode.name().hashCode()) & (shortcuts.length - 1);
        Shortcut known = shortcuts[slot];
        if (known != null && known.serves(backend, key, colon, mode.name())) {
            return known.meters().requested();
        }
        Series series = new Series(backend, types.tagFor(Keys.typeOf(key)), mode.name());
        Shortcut found = new Shortcut(series, metersOf(series));
        if (known == null && found.serves(backend, key, colon, mode.name())) {
            shortcuts[slot] = found;
        }
        return found.meters().requested();
    }

    @Override
    public void retrying(String backend, String type, Throwable failure) {
        TypeMeters.retries(registry, tagsOf(backend, types.tagFor(type))).increment();
    }

    @Override
    public void skipped(String backend, String type) {
        TypeMeters.skips(registry, tagsOf(backend, types.tagFor(type))).increment();
    }

    private static Tags tagsOf(String backend, String type) {
        return Tags.of("backend", backend, "type", type);
    }

    private TypeMeters metersOf(Series series) {
        TypeMeters known = meters.get(series);
        return known != null
                ? known
                : meters.computeIfAbsent(
                        series, first -> new TypeMeters(registry, tagsOf(first.backend(), first.type()), first.mode()));
    }
}
