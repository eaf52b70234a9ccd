package io.keylock;

import org.jspecify.annotations.Nullable;

/**
 * One thread's tenure of one key, from its first acquisition until the key is free again. It never returns to the
 * table once its thread has had the key, so its identity tells one tenure from the next.
 *
 * <p>This is all that an uncontended call allocates, and five fields fill its 32 bytes: anything further belongs in
 * {@link #ties}. Only the holding thread writes the mutable fields.
 */
sealed class Hold permits BackendHold {
    final String key;
    final Thread thread;

    /** Sections open on the key. Zero while it is kept only for a transaction. */
    int depth = 1;

    /** When it was taken, by {@link Watchdog#now()}. Other threads may still read zero, which means just now. */
    int since;

    /** Null until the hold meets a transaction, a backend or a listener. */
    @Nullable
    Ties ties;

    Hold(String key, Thread thread) {
        this.key = key;
        this.thread = thread;
    }

    /** Whether it is in the table only to ask a backend, and its thread does not have the key yet. */
    boolean isPending() {
        return false;
    }

    /** Whether its thread, which is the caller, may take the place of a pending hold that stands aside. */
    boolean mayOvertake() {
        return false;
    }

    /** Its wait in this JVM has ended without the key. Stuck means that the backend was failing those ahead of it. */
    void gaveUp(boolean stuck) {}

    /** Puts the next hold into the table in place of this one, if this one stands aside. */
    boolean giveWayTo(Hold next, KeyTable table) {
        return false;
    }

    final boolean isFor(String other) {
        return key.hashCode() == other.hashCode() && key.equals(other);
    }
}
