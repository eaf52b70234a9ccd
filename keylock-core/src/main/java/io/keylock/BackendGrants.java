package io.keylock;

import io.keylock.local.Deadline;
import io.keylock.local.Hold;
import io.keylock.local.LocalLocks;
import io.keylock.spi.Grant;
import io.keylock.spi.Intervals;
import io.keylock.spi.LockBackend;
import io.keylock.spi.LockMode;
import io.keylock.spi.LockRequest;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Exclusion among instances. It closes its backend once the manager is closed and nothing uses it any more. */
final class BackendGrants implements Grants, BackendGrant.Users {
    private final LockBackend backend;
    private final LocalLocks locks;
    private final Failures failures;

    /** Requests, and grants however often they are passed on. Each counts itself and then looks whether the manager is closed. */
    private final AtomicInteger users = new AtomicInteger();

    private final AtomicBoolean backendClosed = new AtomicBoolean();

    private volatile @Nullable Intervals intervals;

    BackendGrants(LockBackend backend, LocalLocks locks, Failures failures) {
        this.backend = backend;
        this.locks = locks;
        this.failures = failures;
    }

    @Override
    public String name() {
        return backend.name();
    }

    @Override
    public String namespace() {
        return backend.namespace();
    }

    @Override
    public Duration lease() {
        return backend.lease();
    }

    @Override
    public boolean areImplied() {
        return false;
    }

    @Override
    public OfHold of(Hold hold) {
        return new BackendGrant(hold, backend, this, locks, failures);
    }

    @Override
    public Intervals intervals() {
        Intervals store = intervals;
        if (store == null) {
            store = backend.intervals();
            if (store == null) {
                throw new KeyLockSetupException(
                        "The " + name() + " backend does not store when work last ran, which oncePer needs.",
                        "Implement LockBackend.intervals(), or use another backend.");
            }
            intervals = store;
        }
        return store;
    }

    @Override
    public void require(LockMode mode) {
        if (mode.isShared() ? !backend.sharesKeys() : !mode.isExclusive() && backend.mostPermits() == 0) {
            throw new KeyLockSetupException(
                    "The " + name() + " backend has no " + (mode.isShared() ? "shared locks." : "permits."),
                    "Use an exclusive lock, or another backend.");
        }
        if (!mode.isShared() && !mode.isExclusive() && mode.capacity() > backend.mostPermits()) {
            throw new KeyLockSetupException(
                    "The " + name() + " backend has at most " + backend.mostPermits() + " permits for a key, but "
                            + mode.capacity() + " were asked for.",
                    "Ask for fewer, or use another backend.");
        }
    }

    @Override
    public void requireCalls() {
        if (!backend.servesCalls()) {
            throw new KeyLockSetupException(
                    "The " + name() + " backend cannot grant a key to an asynchronous call.",
                    "Lock a blocking method, or use another backend.");
        }
    }

    @Override
    public int limit() {
        return backend.mostKeysPerThread();
    }

    @Override
    public int takeFree(List<OfHold> wanted, Deadline deadline) {
        List<BackendGrant> all = wanted.stream().map(BackendGrant.class::cast).toList();
        List<LockRequest> requests =
                all.stream().map(each -> each.startAsking(deadline)).toList();
        List<Grant> got = List.of();
        try {
            all.forEach(BackendGrant::expectAnswer);
            got = backend.acquireFree(requests);
            all.forEach(BackendGrant::answered);
            return got.size();
        } catch (Exception trouble) {
            throw all.get(0).failureFrom(trouble, deadline);
        } finally {
            for (int i = 0; i < all.size(); i++) {
                all.get(i).endAsking(i < got.size() ? got.get(i) : null);
            }
        }
    }

    @Override
    public void confirmAll(List<OfHold> held) {
        List<HeldGrant> standing = heldOf(held).filter(each -> !each.isLost()).toList();
        HeldGrant.ask(standing, () -> backend.confirmAll(grantsOf(standing)));
    }

    @Override
    public void releaseAll(List<OfHold> held) {
        // A single one may be passed on instead.
        if (held.size() > 1) {
            List<HeldGrant> all = heldOf(held).toList();
            HeldGrant.giveBack(all, () -> backend.releaseAll(grantsOf(all)));
        }
    }

    private static List<Grant> grantsOf(List<HeldGrant> all) {
        return all.stream().map(HeldGrant::grant).toList();
    }

    private static Stream<HeldGrant> heldOf(List<OfHold> held) {
        return held.stream().map(each -> ((BackendGrant) each).held());
    }

    @Override
    public void addUser() {
        users.incrementAndGet();
    }

    @Override
    public void removeUser() {
        users.decrementAndGet();
        close();
    }

    @Override
    public void close() {
        if (locks.isClosed() && users.get() == 0 && backendClosed.compareAndSet(false, true)) {
            try {
                backend.close();
            } catch (RuntimeException trouble) {
                Messages.log(Level.WARNING, "Could not close the " + backend.name() + " backend", trouble);
            }
        }
    }
}
