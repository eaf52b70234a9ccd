package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.spi.LockBackend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The public calls of every manager, in terms of the {@link Engine}'s sections. */
abstract class AbstractKeyLockManager implements KeyLockManager {
    private final KeyLockSettings settings;
    private final Engine engine;
    private final long defaultWaitNanos;

    AbstractKeyLockManager(KeyLockSettings settings, @Nullable LockBackend backend) {
        this.settings = requireNonNull(settings, "settings");
        this.engine = new Engine(settings, backend);
        this.defaultWaitNanos = Deadline.nanosOf(settings.waitTimeout());
    }

    @Override
    public <T extends @Nullable Object> T run(String key, Supplier<T> body) {
        requireNonNull(body, "body");
        int slot = KeyTable.slotOf(Keys.check(key));
        Hold hold = engine.enterIfFree(slot, key);
        if (hold == null) {
            hold = enterSlowly(key);
        }
        T result;
        try {
            result = body.get();
        } catch (Throwable failure) {
            leaveAfter(failure, hold);
            throw failure;
        }
        engine.leave(slot, hold);
        return result;
    }

    // Not through the other overload, whose adapter would be a second allocation on the tuned path.
    @Override
    public void run(String key, Runnable body) {
        requireNonNull(body, "body");
        int slot = KeyTable.slotOf(Keys.check(key));
        Hold hold = engine.enterIfFree(slot, key);
        if (hold == null) {
            hold = enterSlowly(key);
        }
        try {
            body.run();
        } catch (Throwable failure) {
            leaveAfter(failure, hold);
            throw failure;
        }
        engine.leave(slot, hold);
    }

    @Override
    public KeyLock acquire(String key, Duration wait) {
        return new Acquisition(engine, enter(key, Deadline.nanosOf(wait)));
    }

    @Override
    public Optional<KeyLock> tryAcquire(String key, Duration wait) {
        return Optional.ofNullable(enter(key, Deadline.nanosOf(wait), true)).map(hold -> new Acquisition(engine, hold));
    }

    @Override
    public KeyLock acquireAll(Collection<String> keys, Duration wait) {
        return requireNonNull(enterAll(keys, wait, false));
    }

    @Override
    public Optional<KeyLock> tryAcquireAll(Collection<String> keys, Duration wait) {
        return Optional.ofNullable(enterAll(keys, wait, true));
    }

    @Override
    public boolean isHeldByCurrentThread(String key) {
        return engine.ownHold(Keys.check(key)) != null;
    }

    @Override
    public void ensureHeld(String key) {
        Hold hold = engine.ownHold(Keys.check(key));
        if (hold == null) {
            throw new IllegalStateException("Key " + engine.failures().show(key) + " has not been taken by "
                    + Messages.thread(Thread.currentThread())
                    + " through this manager. Call ensureHeld inside the section, on its thread.");
        }
        engine.confirm(hold);
    }

    @Override
    public OptionalLong fencingToken(String key) {
        return engine.ownHold(Keys.check(key)) instanceof BackendHold hold
                ? BackendLocks.grantOf(hold).fencingToken()
                : OptionalLong.empty();
    }

    @Override
    public List<HeldKey> heldKeys() {
        return engine.heldKeys();
    }

    @Override
    public String backendName() {
        return engine.backendName();
    }

    @Override
    public KeyLockSettings settings() {
        return settings;
    }

    @Override
    public void close() {
        engine.close();
    }

    @Override
    public boolean close(Duration grace) {
        close();
        return engine.awaitNoHolder(grace);
    }

    private Hold enterSlowly(String key) {
        return requireNonNull(engine.enter(key, new Deadline(defaultWaitNanos), false));
    }

    private Hold enter(String key, long waitNanos) {
        return requireNonNull(enter(key, waitNanos, false));
    }

    private @Nullable Hold enter(String key, long waitNanos, boolean busyIsAnAnswer) {
        Hold hold = engine.enterIfFree(KeyTable.slotOf(Keys.check(key)), key);
        return hold != null ? hold : engine.enter(key, new Deadline(waitNanos), busyIsAnAnswer);
    }

    private @Nullable KeyLock enterAll(Collection<String> keys, Duration wait, boolean busyIsAnAnswer) {
        Collection<String> sorted = Keys.sortedDistinct(keys);
        Deadline deadline = new Deadline(Deadline.nanosOf(wait));
        List<Hold> holds = new ArrayList<>(sorted.size());
        try {
            for (String key : sorted) {
                Hold hold = engine.enter(key, deadline, busyIsAnAnswer);
                if (hold == null) {
                    return null;
                }
                holds.add(hold);
            }
            return new Acquisition(engine, holds);
        } finally {
            if (holds.size() < sorted.size()) {
                // No body ran under these keys, so whether they stood until now matters to nobody.
                Acquisition.unwind(holds, engine::abandon);
            }
        }
    }

    private void leaveAfter(Throwable failure, Hold hold) {
        try {
            engine.leave(hold);
        } catch (RuntimeException trouble) {
            failure.addSuppressed(trouble);
        }
    }
}
