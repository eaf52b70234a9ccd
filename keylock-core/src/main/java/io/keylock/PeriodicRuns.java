package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.spi.Intervals;
import io.keylock.spi.Intervals.Reading;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Starts work once a period: read its time, take its key, store the next time. The first reading is made without the key,
 * so that a call which is not due never makes a due one find the key busy.
 */
final class PeriodicRuns {
    private record Run(Thread thread, String key) {}

    /** Re-entry would let a run that has outlasted its period start again inside itself. */
    private final Set<Run> running = ConcurrentHashMap.newKeySet();

    private final Engine engine;
    private final Sections sections;
    private final Listeners listeners;

    PeriodicRuns(Engine engine, Sections sections, Listeners listeners) {
        this.engine = engine;
        this.sections = sections;
        this.listeners = listeners;
    }

    /** Null if the call is skipped. */
    @Nullable
    KeyLock start(LockSpec spec) {
        Run run = new Run(Thread.currentThread(), spec.keys().get(0));
        KeyLock lock = running.contains(run) ? null : new Call(run, spec).takeIfDue();
        if (lock == null) {
            listeners.skipped(engine.grants.name(), Keys.typeOf(run.key()));
        }
        return lock;
    }

    private final class Call implements KeyLock {
        private final Deadline deadline = new Deadline(0);
        private final Intervals store = engine.grants.intervals();
        private final Run run;
        private final LockSpec spec;
        private final Period period;
        private @Nullable KeyLock lock;
        private boolean started;

        Call(Run run, LockSpec spec) {
            this.run = run;
            this.spec = spec.longestWait().isPresent() ? spec : spec.waitAtMost(Duration.ZERO);
            this.period = requireNonNull(spec.period());
        }

        @Nullable
        KeyLock takeIfDue() {
            lock = looksDue() ? sections.open(spec, true) : null;
            if (lock == null) {
                return null;
            }
            try {
                started = usePeriod() && running.add(run);
            } catch (Throwable failure) {
                KeyLock taken = lock;
                try (taken) {
                    throw failure;
                }
            }
            if (!started) {
                close();
                return null;
            }
            return this;
        }

        @Override
        public void close() {
            if (Thread.currentThread() == run.thread() && started) {
                started = false;
                running.remove(run);
            }
            requireNonNull(lock).close();
        }

        @Override
        public void ensureHeld() {
            requireNonNull(lock).ensureHeld();
        }

        @Override
        public OptionalLong fencingToken(String key) {
            return requireNonNull(lock).fencingToken(key);
        }

        private boolean looksDue() {
            try {
                if (engine.ownHold(run.key()) == null) {
                    engine.refuseIfStopped(new Hold(run.key(), run.thread()), deadline);
                }
                return period.isDue(ask(() -> store.read(run.key())));
            } catch (KeyLockException failure) {
                new ReportedRequest(listeners, engine.grants.name(), run.key(), spec.mode()).failed(failure);
                throw failure;
            }
        }

        /** It reads again, since the wait for the key may have been long. */
        private boolean usePeriod() {
            spec.lastCheck().run();
            Reading seen = ask(() -> store.read(run.key()));
            return period.isDue(seen) && ask(() -> store.advance(run.key(), seen, period.next(seen)));
        }

        private <T> T ask(Callable<T> question) {
            try {
                return question.call();
            } catch (KeyLockSetupException mistake) {
                throw mistake;
            } catch (Exception trouble) {
                if (trouble instanceof InterruptedException) {
                    run.thread().interrupt();
                }
                throw run.thread().isInterrupted()
                        ? engine.failures.interrupted(new Hold(run.key(), run.thread()), deadline, trouble)
                        : engine.failures.unavailable(run.key(), deadline, engine.grants.name(), trouble);
            }
        }
    }
}
