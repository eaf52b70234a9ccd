package io.keylock;

import io.keylock.spi.LockMode;
import java.time.Duration;

/** A key as {@link KeyLockManager#heldKeys()} saw it. */
public final class HeldKey {
    private final String key;
    private final String displayKey;
    private final LockMode mode;
    private final Thread holder;
    private final boolean async;
    private final Duration age;
    private final int waiters;

    HeldKey(String key, String displayKey, LockMode mode, Thread holder, boolean async, Duration age, int waiters) {
        this.key = key;
        this.displayKey = displayKey;
        this.mode = mode;
        this.holder = holder;
        this.async = async;
        this.age = age;
        this.waiters = waiters;
    }

    /** The key as it was given. */
    public String key() {
        return key;
    }

    /** The key for people to see: masked if the manager {@linkplain KeyLockSettings#maskKeys masks keys}. */
    public String displayKey() {
        return displayKey;
    }

    /** How it is held. */
    public LockMode mode() {
        return mode;
    }

    /** Whether it belongs to a call of {@link KeyLockManager#callAsync}, and not to a thread. */
    public boolean isAsync() {
        return async;
    }

    /** The thread that holds it, or that made the {@linkplain #isAsync asynchronous} call. */
    public Thread holder() {
        return holder;
    }

    /** How long it has been held, to about a tenth of a second. */
    public Duration age() {
        return age;
    }

    /** How many threads of this manager wait for it. */
    public int waiters() {
        return waiters;
    }

    @Override
    public String toString() {
        return Messages.quote(displayKey) + " held" + Messages.mode(mode) + " by "
                + (async ? Messages.call(holder) : Messages.thread(holder)) + " for " + Messages.time(age) + ", "
                + waiters + " waiting";
    }
}
