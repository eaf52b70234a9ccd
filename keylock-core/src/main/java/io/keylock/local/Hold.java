package io.keylock.local;

import org.jspecify.annotations.Nullable;

/**
 * One thread's tenure of one key, from its first acquisition until the key is free again. It never returns to the
 * table once its thread has had the key, so its identity tells one tenure from the next.
 *
 * <p>This is all that an uncontended call allocates, and five fields fill its 32 bytes: anything further belongs in
 * the {@link #attachment}. Only the holding thread writes the mutable fields.
 */
public final class Hold {
    /** Whatever else the engine keeps for a hold. */
    public interface Attachment {
        /** The same for the hold's life. */
        Standing standing();

        /** The same for the hold's life: 0 if it is exclusive, or else the size of a group that it would not join. */
        default int capacity() {
            return 0;
        }
    }

    public final String key;
    public final Thread thread;

    /** Sections open on the key. Zero while it is kept only for a transaction. */
    public int depth = 1;

    /** When it was taken, by the watchdog's clock. Other threads may still read zero, which means just now. */
    public int since;

    /** Null on the tuned path. One that can be pending, or has a capacity, is set before the hold enters the table. */
    public @Nullable Attachment attachment;

    public Hold(String key, Thread thread) {
        this.key = key;
        this.thread = thread;
    }

    /** What its place in the table means. */
    public Standing standing() {
        Attachment attached = attachment;
        return attached == null ? Standing.HOLDER : attached.standing();
    }

    /** As {@link Attachment#capacity}. */
    public int capacity() {
        Attachment attached = attachment;
        return attached == null ? 0 : attached.capacity();
    }

    boolean isFor(String other) {
        return key.hashCode() == other.hashCode() && key.equals(other);
    }
}
