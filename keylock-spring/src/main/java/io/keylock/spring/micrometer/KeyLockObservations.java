package io.keylock.spring.micrometer;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockListener;
import io.keylock.Keys;
import io.keylock.spi.LockMode;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Shows each wait and each hold in traces, as the observations {@code keylock.waiting} and {@code keylock.holding}
 * under the current one. They carry the key's type, never the key. Boot adds one to its {@code KeyLockSettings} bean.
 *
 * <p>The body's spans stand beside the hold, not under it: a transaction can keep a key after its caller's span has
 * ended, and scopes must close in order.
 */
public final class KeyLockObservations implements KeyLockListener {
    private static final String WAITING = "keylock.waiting";
    private static final String HOLDING = "keylock.holding";

    private final ObservationRegistry registry;
    private final TypeCap types;

    /** Creates one for up to 100 key types. */
    public KeyLockObservations(ObservationRegistry registry) {
        this(registry, TypeCap.DEFAULT);
    }

    /** Creates one that names the first {@code maxTypes} key types, and calls the rest {@code other}. */
    public KeyLockObservations(ObservationRegistry registry, int maxTypes) {
        this.registry = requireNonNull(registry, "registry");
        this.types = new TypeCap(maxTypes);
    }

    @Override
    public Request requested(String backend, String key) {
        return requested(backend, key, LockMode.EXCLUSIVE);
    }

    @Override
    public Request requested(String backend, String key, LockMode mode) {
        return new Spans(backend, types.tagFor(Keys.typeOf(key)), mode.name());
    }

    private final class Spans implements Request {
        private final String backend;
        private final String type;
        private final String mode;

        /** An asynchronous call's later events come on threads that have another current observation, or none. */
        private final @Nullable Observation parent = registry.getCurrentObservation();

        private Observation current;
        private String end = "released";

        Spans(String backend, String type, String mode) {
            this.backend = backend;
            this.type = type;
            this.mode = mode;
            current = start(WAITING, "wait for ");
        }

        @Override
        public void acquired(Duration waited) {
            stop("acquired");
            current = start(HOLDING, "hold ");
        }

        @Override
        public void refused(Refusal reason, Duration waited) {
            stop(reason.name().toLowerCase(Locale.ROOT));
        }

        @Override
        public void lost() {
            end = "lost";
        }

        @Override
        public void released(Duration held) {
            stop(end);
        }

        private Observation start(String name, String verb) {
            return Observation.createNotStarted(name, registry)
                    .parentObservation(parent)
                    .contextualName("keylock " + verb + type)
                    .lowCardinalityKeyValue("backend", backend)
                    .lowCardinalityKeyValue("type", type)
                    .lowCardinalityKeyValue("mode", mode)
                    .start();
        }

        private void stop(String outcome) {
            Observation ending = current;
            // So that it is not stopped again if a handler throws.
            current = Observation.NOOP;
            ending.lowCardinalityKeyValue("outcome", outcome).stop();
        }
    }
}
