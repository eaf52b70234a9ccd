package io.keylock;

import org.jspecify.annotations.Nullable;

/** A lock ended while it was in use. A transaction that meets this rolls back; nothing else is undone. */
public final class KeyLockLostException extends KeyLockException {
    private static final long serialVersionUID = 1L;

    /** Creates one with no cause. */
    public KeyLockLostException(String message) {
        super(message, null);
    }

    /** Creates one with its cause. */
    public KeyLockLostException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
