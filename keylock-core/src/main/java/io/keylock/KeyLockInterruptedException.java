package io.keylock;

import org.jspecify.annotations.Nullable;

/** The thread was interrupted before it got the key. The body did not start, and the interrupt flag is set. */
public final class KeyLockInterruptedException extends KeyLockException {
    private static final long serialVersionUID = 1L;

    /** Creates one with no cause. */
    public KeyLockInterruptedException(String message) {
        super(message, null);
    }

    /** Creates one with its cause. */
    public KeyLockInterruptedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
