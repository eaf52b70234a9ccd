package io.keylock.torture.client;

import java.time.Duration;

/** How KeyLock and the pool are set. */
public enum Settings {
    /** Nothing is set. */
    DEFAULT(Duration.ofSeconds(50)),
    /** Leases and waits of a second, which hundreds of faults in a run outlast. */
    SHORT(Duration.ofSeconds(1));

    private final Duration longestLease;

    Settings(Duration longestLease) {
        this.longestLease = longestLease;
    }

    public Duration longestLease() {
        return longestLease;
    }
}
