package io.keylock.spi;

/**
 * How a key is held. An exclusive holder excludes every other. The others form a group, which a caller joins only while it
 * has fewer members than the caller's own capacity.
 *
 * @param capacity 0 for an exclusive holder, {@link Integer#MAX_VALUE} for a reader, and otherwise the number of permits
 */
public record LockMode(int capacity) {
    /** The only holder. */
    public static final LockMode EXCLUSIVE = new LockMode(0);

    /** One of any number of readers. */
    public static final LockMode SHARED = new LockMode(Integer.MAX_VALUE);

    /** Refuses a negative capacity. */
    public LockMode {
        if (capacity < 0) {
            throw new IllegalArgumentException("A capacity must not be negative, but got " + capacity);
        }
    }

    /** Whether it excludes every other holder. */
    public boolean isExclusive() {
        return capacity == 0;
    }

    /** Whether it is a reader's. */
    public boolean isShared() {
        return capacity == Integer.MAX_VALUE;
    }

    /** Whether its holder may enter a section of that mode. A reader has no permit, and nobody needs a second. */
    public boolean covers(LockMode wanted) {
        return isExclusive() || wanted.isShared() || !(isShared() || wanted.isExclusive());
    }

    /** {@code exclusive}, {@code shared} or {@code permits}, as in metrics. */
    public String name() {
        return isExclusive() ? "exclusive" : isShared() ? "shared" : "permits";
    }

    @Override
    public String toString() {
        return isExclusive() || isShared() ? name() : "permits=" + capacity;
    }
}
