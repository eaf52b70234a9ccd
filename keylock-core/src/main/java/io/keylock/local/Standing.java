package io.keylock.local;

import org.jspecify.annotations.Nullable;

/** What a place in the table means for a hold. By default it means having the key. Any thread may ask. */
public interface Standing {
    Standing HOLDER = new Standing() {};

    /** Longer than a pool takes to lend a connection that it has, so that nobody is overtaken without need. */
    long OVERTAKE_AFTER_NANOS = 2_000_000;

    /** Whether it is in the table only to ask a backend, and its thread does not have the key yet. */
    default boolean isPending() {
        return false;
    }

    /** What held it up when the backend was last asked, as in {@code held by process 7}, while pending. */
    default @Nullable String obstacle() {
        return null;
    }

    /** Whether its thread, which is the caller, may take the place of a pending hold that stands aside. */
    default boolean mayOvertake() {
        return false;
    }

    /** Runs the step that takes its place, if it stands aside. */
    default boolean giveWay(Runnable takePlace) {
        return false;
    }
}
