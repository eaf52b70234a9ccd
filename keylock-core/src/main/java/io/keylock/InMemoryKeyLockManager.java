package io.keylock;

/** Locks that exclude the threads which share this instance, and nobody else. They cannot be lost. */
public final class InMemoryKeyLockManager extends AbstractKeyLockManager {

    /** Creates one with the default settings. */
    public InMemoryKeyLockManager() {
        this(KeyLockSettings.defaults());
    }

    /** Creates one with the given settings. */
    public InMemoryKeyLockManager(KeyLockSettings settings) {
        super(settings, (locks, failures) -> new MemoryGrants(locks, new MemoryIntervals(System::currentTimeMillis)));
    }

    @Override
    public String toString() {
        return "in memory, this JVM only";
    }
}
