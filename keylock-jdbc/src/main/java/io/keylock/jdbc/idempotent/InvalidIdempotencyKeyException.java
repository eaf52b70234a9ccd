package io.keylock.jdbc.idempotent;

/** An idempotency key is missing, blank or too long. The body did not run, and the message does not quote the key. */
public final class InvalidIdempotencyKeyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    /** Creates one. */
    public InvalidIdempotencyKeyException(String message) {
        super(message);
    }
}
