package io.keylock;

import org.jspecify.annotations.Nullable;

/** The backend could not be asked for the key, or the manager is closed. The body did not start. */
public final class KeyLockUnavailableException extends KeyLockException {
    private static final long serialVersionUID = 1L;

    /** Creates one with no cause. */
    public KeyLockUnavailableException(String message) {
        super(message, null);
    }

    /** Creates one with its cause. */
    public KeyLockUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
