package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.local.Deadline;
import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one call asks for: its keys, and whatever it wants to differ from the manager's settings. Immutable.
 *
 * <pre>{@code
 * locks.call(LockSpec.of(key).waitAtMost(Duration.ofSeconds(2)), () -> transactions.run(() -> reserve(id)));
 * }</pre>
 */
public final class LockSpec {
    private static final String ONE_MODE = "Choose one of shared, permits and oncePer.";

    private final List<String> keys;
    private final LockMode mode;
    private final @Nullable Duration wait;
    private final @Nullable EarlierReads earlierReads;
    private final @Nullable String caller;
    private final @Nullable Period period;
    private final @Nullable KeyLock outer;

    /** Null unless the call must wait for its period. */
    private final @Nullable Runnable lastCheck;

    private LockSpec(
            List<String> keys,
            LockMode mode,
            @Nullable Duration wait,
            @Nullable EarlierReads earlierReads,
            @Nullable String caller,
            @Nullable Period period,
            @Nullable Runnable lastCheck,
            @Nullable KeyLock outer) {
        this.outer = outer;
        this.period = period;
        this.lastCheck = lastCheck;
        this.keys = keys;
        this.mode = mode;
        this.wait = wait;
        this.earlierReads = earlierReads;
        this.caller = caller;
    }

    /** Asks for one key. */
    public static LockSpec of(String key) {
        return new LockSpec(List.of(Keys.check(key)), LockMode.EXCLUSIVE, null, null, null, null, null, null);
    }

    /** Asks for all the keys or none: at most 10,000 distinct ones, which are taken in sorted order. */
    public static LockSpec ofAll(Collection<String> keys) {
        return new LockSpec(
                List.copyOf(Keys.sortedDistinct(keys)), LockMode.EXCLUSIVE, null, null, null, null, null, null);
    }

    /** Holds the keys as a reader: together with other readers, and never with an exclusive call. */
    public LockSpec shared() {
        return in(LockMode.SHARED);
    }

    /** Holds each key with at most so many holders at once, this one included, and never with an exclusive call. */
    public LockSpec permits(int permits) {
        if (permits < 1 || permits == Integer.MAX_VALUE) {
            throw new IllegalArgumentException("permits must be from 1 to " + (Integer.MAX_VALUE - 1) + ", but got "
                    + permits + ". For no limit, use shared.");
        }
        return in(new LockMode(permits));
    }

    private LockSpec in(LockMode wanted) {
        if (period != null || !(mode.isExclusive() || mode.isShared() == wanted.isShared())) {
            throw new IllegalArgumentException(ONE_MODE);
        }
        return new LockSpec(keys, wanted, wait, earlierReads, caller, null, null, outer);
    }

    /** Waits that long for all the keys together. Zero asks once. */
    public LockSpec waitAtMost(Duration wait) {
        Deadline.nanosOf(wait);
        return new LockSpec(keys, mode, wait, earlierReads, caller, period, lastCheck, outer);
    }

    /** Treats what the thread has read before the lock by this policy. */
    public LockSpec earlierReads(EarlierReads policy) {
        return new LockSpec(keys, mode, wait, requireNonNull(policy, "policy"), caller, period, lastCheck, outer);
    }

    /** Names the caller in messages about earlier reads. By default that is the method that takes the keys. */
    public LockSpec calledBy(String caller) {
        return new LockSpec(keys, mode, wait, earlierReads, requireNonNull(caller, "caller"), period, lastCheck, outer);
    }

    /**
     * Has {@link KeyLockManager#tryAcquire(LockSpec)} give the one key once a period among all instances, and an empty
     * result otherwise. A call that comes a little early is not skipped, so give the schedule's own period. Work that
     * fails has still had its turn. It waits for a busy key only if {@link #waitAtMost} says so.
     *
     * @param period from 1 ms to 100 years
     */
    public LockSpec oncePer(Duration period) {
        return oncePer(period, () -> {});
    }

    /** As {@link #oncePer(Duration)}, with a check that runs under the key. If that throws, the period is not used up. */
    public LockSpec oncePer(Duration period, Runnable lastCheck) {
        if (!mode.isExclusive()) {
            throw new IllegalArgumentException(ONE_MODE);
        }
        if (keys.size() != 1) {
            throw new IllegalArgumentException(
                    "oncePer takes one key, but got " + keys.size() + ". Make a call for each key.");
        }
        return new LockSpec(
                keys,
                mode,
                wait,
                earlierReads,
                caller,
                Period.of(period),
                requireNonNull(lastCheck, "lastCheck"),
                outer);
    }

    /** For another attempt at work that {@link #oncePer} has let start: it is an ordinary call, which is never skipped. */
    public LockSpec again() {
        return new LockSpec(keys, mode, wait, earlierReads, caller, period, null, outer);
    }

    /**
     * For {@link KeyLockManager#callAsync}: this call is part of the work of the one whose body was given that lock. It enters
     * again the keys which that call, or one around it, holds. They stay held until both have ended.
     */
    public LockSpec within(KeyLock outer) {
        return new LockSpec(keys, mode, wait, earlierReads, caller, period, lastCheck, requireNonNull(outer, "outer"));
    }

    /** The keys, sorted and each once. */
    public List<String> keys() {
        return keys;
    }

    /** How the keys are to be held. */
    public LockMode mode() {
        return mode;
    }

    /** The wait, if one was given. */
    public Optional<Duration> longestWait() {
        return Optional.ofNullable(wait);
    }

    @Nullable
    EarlierReads policy() {
        return earlierReads;
    }

    @Nullable
    String caller() {
        return caller;
    }

    @Nullable
    Period period() {
        return period;
    }

    @Nullable
    Runnable lastCheck() {
        return lastCheck;
    }

    @Nullable
    KeyLock outer() {
        return outer;
    }

    boolean awaitsPeriod() {
        return lastCheck != null;
    }

    /** For a manager that knows only the calls without a spec. */
    void refuseUnlessPlain(Class<?> manager) {
        if (awaitsPeriod() || !mode.isExclusive()) {
            throw new KeyLockSetupException(
                    "The KeyLockManager " + manager.getName() + " does not support "
                            + (awaitsPeriod() ? "oncePer" : mode.name()) + ".",
                    "Use one of KeyLock's own managers, or forward to one the methods that take a LockSpec.");
        }
    }

    void refusePeriod() {
        if (awaitsPeriod()) {
            throw new IllegalArgumentException(
                    "A call with oncePer may be skipped, which acquire and call cannot report."
                            + " Use tryAcquire, and do the work if its result is present.");
        }
    }
}
