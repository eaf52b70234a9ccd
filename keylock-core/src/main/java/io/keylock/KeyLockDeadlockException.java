package io.keylock;

import org.jspecify.annotations.Nullable;

/**
 * Waiting for the key could never end, and the body did not start. Or a new transaction would lose an update of the one
 * that keeps the key, and the body got no further than beginning it.
 */
public final class KeyLockDeadlockException extends KeyLockException {
    private static final long serialVersionUID = 1L;

    private final boolean cycle;

    /** Creates one for a cycle, with no cause. */
    public KeyLockDeadlockException(String message) {
        this(message, null);
    }

    /** Creates one for a cycle, with its cause. */
    public KeyLockDeadlockException(String message, @Nullable Throwable cause) {
        this(message, cause, true);
    }

    KeyLockDeadlockException(String message, @Nullable Throwable cause, boolean cycle) {
        super(message, cause);
        this.cycle = cycle;
    }

    /**
     * True if threads waited for each other, which another attempt may escape. False if the thread was in its own way,
     * as it would be again.
     */
    public boolean isCycle() {
        return cycle;
    }
}
