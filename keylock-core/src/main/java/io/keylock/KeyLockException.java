package io.keylock;

import org.jspecify.annotations.Nullable;

/** A key could not be taken, or did not stay taken. */
// Never a Spring TransactionException: thrown before a commit, one of those lets the commit go ahead.
public abstract class KeyLockException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    KeyLockException(String message, @Nullable Throwable cause) {
        super(message);
        if (cause != null) {
            initCause(cause);
        }
    }
}
