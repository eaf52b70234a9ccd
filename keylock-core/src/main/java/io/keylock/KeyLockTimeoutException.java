package io.keylock;

import org.jspecify.annotations.Nullable;

/** The key stayed busy for the whole wait. The body did not start. */
public final class KeyLockTimeoutException extends KeyLockException {
    private static final long serialVersionUID = 1L;

    /** Creates one with no cause. */
    public KeyLockTimeoutException(String message) {
        super(message, null);
    }

    /** Creates one with its cause. */
    public KeyLockTimeoutException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
