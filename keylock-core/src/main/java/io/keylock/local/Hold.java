package io.keylock.local;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One owner's tenure of one key, from its first acquisition until the key is free again. It never returns to the
 * table once its owner has had the key, so its identity tells one tenure from the next.
 *
 * <p>This is all that an uncontended call allocates, and five fields fill its 32 bytes: anything further belongs in
 * the {@link #attachment}. Only the owner writes the mutable fields.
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

    /** A thread or a {@link Token}. */
    public final Object owner;

    /** Sections open on the key. Zero while it is kept only for a transaction. */
    public int depth = 1;

    /** When it was taken, by the watchdog's clock. Other threads may still read zero, which means just now. */
    public int since;

    /** Null on the tuned path. One that can be pending, or has a capacity, is set before the hold enters the table. */
    public @Nullable Attachment attachment;

    public Hold(String key, Object owner) {
        this.key = key;
        this.owner = owner;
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

    /** Its thread, or the one that made its call. */
    public Thread thread() {
        return owner instanceof Token call ? call.origin() : (Thread) owner;
    }

    void wakeOwner() {
        if (owner instanceof Token call) {
            call.wake();
        } else {
            LockSupport.unpark((Thread) owner);
        }
    }

    boolean isFor(String other) {
        return key.hashCode() == other.hashCode() && key.equals(other);
    }
}
