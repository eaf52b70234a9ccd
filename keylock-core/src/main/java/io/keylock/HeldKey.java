package io.keylock;

import java.time.Duration;

/** A key as {@link KeyLockManager#heldKeys()} saw it. */
public final class HeldKey {
    private final String key;
    private final String shownKey;
    private final Thread holder;
    private final Duration age;
    private final int waiters;

    HeldKey(String key, String shownKey, Thread holder, Duration age, int waiters) {
        this.key = key;
        this.shownKey = shownKey;
        this.holder = holder;
        this.age = age;
        this.waiters = waiters;
    }

    /** The key as it was given. */
    public String key() {
        return key;
    }

    /** The thread that holds it. */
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
        return shownKey + " held by " + Messages.thread(holder) + " for " + Messages.time(age) + ", " + waiters
                + " waiting";
    }
}
