package io.keylock.jdbc.idempotent;

/** The key has been used for a request with another fingerprint. The body did not run. */
public final class IdempotencyConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates one. */
    public IdempotencyConflictException(String message) {
        super(message);
    }
}
