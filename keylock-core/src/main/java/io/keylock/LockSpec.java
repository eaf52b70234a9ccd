package io.keylock;

import static java.util.Objects.requireNonNull;

import io.keylock.local.Deadline;
import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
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
    private final Terms terms;

    /** All but the keys. It is written only before its spec is made, whose final field publishes it. */
    private static final class Terms {
        static final Terms USUAL = new Terms();

        LockMode mode = LockMode.EXCLUSIVE;

        @Nullable
        Duration wait;

        @Nullable
        EarlierReads earlierReads;

        @Nullable
        String caller;

        @Nullable
        Period period;

        boolean awaitsPeriod;
        Runnable lastCheck = () -> {};

        @Nullable
        KeyLock outer;

        Terms copy() {
            Terms copy = new Terms();
            copy.mode = mode;
            copy.wait = wait;
            copy.earlierReads = earlierReads;
            copy.caller = caller;
            copy.period = period;
            copy.awaitsPeriod = awaitsPeriod;
            copy.lastCheck = lastCheck;
            copy.outer = outer;
            return copy;
        }
    }

    private LockSpec(List<String> keys, Terms terms) {
        this.keys = keys;
        this.terms = terms;
    }

    private LockSpec with(Consumer<Terms> change) {
        Terms changed = terms.copy();
        change.accept(changed);
        return new LockSpec(keys, changed);
    }

    /** Asks for one key. */
    public static LockSpec of(String key) {
        return new LockSpec(List.of(Keys.check(key)), Terms.USUAL);
    }

    /** Asks for all the keys or none: at most 10,000 distinct ones, which are taken in sorted order. */
    public static LockSpec ofAll(Collection<String> keys) {
        return new LockSpec(List.copyOf(Keys.sortedDistinct(keys)), Terms.USUAL);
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
        if (terms.period != null || !(mode().isExclusive() || mode().isShared() == wanted.isShared())) {
            throw new IllegalArgumentException(ONE_MODE);
        }
        return with(changed -> changed.mode = wanted);
    }

    /** Waits that long for all the keys together. Zero asks once. */
    public LockSpec waitAtMost(Duration wait) {
        Deadline.nanosOf(wait);
        return with(changed -> changed.wait = wait);
    }

    /** Treats what the thread has read before the lock by this policy. */
    public LockSpec earlierReads(EarlierReads policy) {
        return with(changed -> changed.earlierReads = requireNonNull(policy, "policy"));
    }

    /** Names the caller in messages about earlier reads. By default that is the method that takes the keys. */
    public LockSpec calledBy(String caller) {
        return with(changed -> changed.caller = requireNonNull(caller, "caller"));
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
        if (!mode().isExclusive()) {
            throw new IllegalArgumentException(ONE_MODE);
        }
        if (keys.size() != 1) {
            throw new IllegalArgumentException(
                    "oncePer takes one key, but got " + keys.size() + ". Make a call for each key.");
        }
        return with(changed -> {
            changed.period = Period.of(period);
            changed.lastCheck = requireNonNull(lastCheck, "lastCheck");
            changed.awaitsPeriod = true;
        });
    }

    /** For another attempt at work that {@link #oncePer} has let start: it is an ordinary call, which is never skipped. */
    public LockSpec again() {
        return with(changed -> changed.awaitsPeriod = false);
    }

    /**
     * For {@link KeyLockManager#callAsync}: this call is part of the work of the one whose body was given that lock. It enters
     * again the keys which that call, or one around it, holds. They stay held until both have ended.
     */
    public LockSpec within(KeyLock outer) {
        return with(changed -> changed.outer = requireNonNull(outer, "outer"));
    }

    /** The keys, sorted and each once. */
    public List<String> keys() {
        return keys;
    }

    /** How the keys are to be held. */
    public LockMode mode() {
        return terms.mode;
    }

    /** The wait, if one was given. */
    public Optional<Duration> longestWait() {
        return Optional.ofNullable(terms.wait);
    }

    @Nullable
    EarlierReads policy() {
        return terms.earlierReads;
    }

    @Nullable
    String caller() {
        return terms.caller;
    }

    @Nullable
    Period period() {
        return terms.period;
    }

    Runnable lastCheck() {
        return terms.lastCheck;
    }

    @Nullable
    KeyLock outer() {
        return terms.outer;
    }

    boolean awaitsPeriod() {
        return terms.awaitsPeriod;
    }

    /** For a manager that knows only the calls without a spec. */
    void refuseUnlessPlain(Class<?> manager) {
        if (awaitsPeriod() || !mode().isExclusive()) {
            throw new KeyLockSetupException(
                    "The KeyLockManager " + manager.getName() + " does not support "
                            + (awaitsPeriod() ? "oncePer" : mode().name()) + ".",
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
