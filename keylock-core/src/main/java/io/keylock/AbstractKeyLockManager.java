package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import io.keylock.spi.TransactionScope.Transaction;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The public calls of every manager, in terms of the {@link Engine}'s sections. */
abstract class AbstractKeyLockManager implements KeyLockManager {
    private final KeyLockSettings settings;
    private final Engine engine;
    private final TunedPath tuned;
    private final Sections sections;
    private final PeriodicRuns periodic;

    AbstractKeyLockManager(KeyLockSettings settings, BiFunction<LocalLocks, Failures, Grants> grants) {
        this.settings = requireNonNull(settings, "settings");
        this.engine = new Engine(settings, grants);
        this.tuned = new TunedPath(engine, settings.listeners());
        this.sections = new Sections(engine, tuned, settings);
        this.periodic = new PeriodicRuns(engine, sections, settings.listeners());
    }

    @Override
    public <T extends @Nullable Object> T run(String key, Supplier<T> body) {
        requireNonNull(body, "body");
        int slot = KeyTable.slotOf(Keys.check(key));
        Hold hold = tuned.enter(slot, key);
        if (hold == null) {
            return call(LockSpec.of(key), body);
        }
        T result;
        try {
            result = body.get();
        } catch (Throwable failure) {
            leaveAfter(failure, hold);
            throw failure;
        }
        tuned.leave(slot, hold);
        return result;
    }

    // Not through the other overload, whose adapter would be a second allocation on the tuned path.
    @Override
    public void run(String key, Runnable body) {
        requireNonNull(body, "body");
        int slot = KeyTable.slotOf(Keys.check(key));
        Hold hold = tuned.enter(slot, key);
        if (hold == null) {
            call(LockSpec.of(key), () -> {
                body.run();
                return true;
            });
            return;
        }
        try {
            body.run();
        } catch (Throwable failure) {
            leaveAfter(failure, hold);
            throw failure;
        }
        tuned.leave(slot, hold);
    }

    @Override
    public KeyLock acquire(String key, Duration wait) {
        Deadline.nanosOf(wait);
        Hold hold = tuned.enter(KeyTable.slotOf(Keys.check(key)), key);
        return hold != null
                ? new Acquisition(engine, tuned, hold)
                : requireNonNull(sections.open(LockSpec.of(key).waitAtMost(wait), false));
    }

    @Override
    public Optional<KeyLock> tryAcquire(String key, Duration wait) {
        return tryAcquire(LockSpec.of(key).waitAtMost(wait));
    }

    @Override
    public KeyLock acquireAll(Collection<String> keys, Duration wait) {
        return acquire(LockSpec.ofAll(keys).waitAtMost(wait));
    }

    @Override
    public Optional<KeyLock> tryAcquireAll(Collection<String> keys, Duration wait) {
        return tryAcquire(LockSpec.ofAll(keys).waitAtMost(wait));
    }

    @Override
    public KeyLock acquire(LockSpec spec) {
        spec.refusePeriod();
        return requireNonNull(enter(spec, false));
    }

    @Override
    public Optional<KeyLock> tryAcquire(LockSpec spec) {
        return Optional.ofNullable(spec.awaitsPeriod() ? periodic.start(spec) : enter(spec, true));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            LockSpec spec, Function<KeyLock, ? extends CompletionStage<T>> body) {
        requireNonNull(body, "body");
        spec.refusePeriod();
        engine.grants.requireCalls();
        engine.grants.require(spec.mode());
        Transaction open = engine.scope.current();
        if (open != null && !open.isFinished()) {
            throw new IllegalStateException(
                    "This thread has a transaction open, which an asynchronous call's keys cannot"
                            + " cover: they would be free before it commits. Make the call outside the transaction, or take the key"
                            + " with a blocking call.");
        }
        // A finished transaction, or what the thread has read before, must not reach the body.
        return new AsyncCall<>(engine, sections.earlierReads, sections.requestFor(spec, false), body)
                .start(engine.scope.isIdle());
    }

    @Override
    public void check(LockSpec spec) {
        engine.grants.require(spec.mode());
        if (spec.awaitsPeriod()) {
            var unused = engine.grants.intervals();
        }
    }

    @Override
    public boolean isHeldByCurrentThread(String key) {
        return engine.ownHold(Keys.check(key)) != null;
    }

    @Override
    public void ensureHeld(String key) {
        Hold hold = engine.ownHold(Keys.check(key));
        if (hold == null) {
            throw new IllegalStateException("Key " + engine.failures.show(key) + " has not been taken by "
                    + Messages.thread(Thread.currentThread())
                    + " through this manager. Call ensureHeld inside the section, on its thread.");
        }
        engine.partsOf(hold).confirm();
    }

    @Override
    public OptionalLong fencingToken(String key) {
        Hold hold = engine.ownHold(Keys.check(key));
        return hold == null ? OptionalLong.empty() : engine.partsOf(hold).grant.fencingToken();
    }

    @Override
    public List<HeldKey> heldKeys() {
        return engine.heldKeys();
    }

    @Override
    public String backendName() {
        return engine.grants.name();
    }

    @Override
    public KeyLockSettings settings() {
        return settings;
    }

    @Override
    public void close() {
        engine.close(false);
    }

    @Override
    public boolean close(Duration grace) {
        Deadline deadline = new Deadline(Deadline.nanosOf(grace));
        engine.close(true);
        return deadline.poll(engine::isUnused);
    }

    private @Nullable KeyLock enter(LockSpec spec, boolean busyIsAnAnswer) {
        Hold hold = tuned.enter(spec);
        return hold != null ? new Acquisition(engine, tuned, hold) : sections.open(spec, busyIsAnAnswer);
    }

    private void leaveAfter(Throwable failure, Hold hold) {
        try {
            engine.leave(hold);
        } catch (RuntimeException trouble) {
            failure.addSuppressed(trouble);
        }
    }
}
