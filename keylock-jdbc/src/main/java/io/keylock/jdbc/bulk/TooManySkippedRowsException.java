package io.keylock.jdbc.bulk;

/** More rows were refused than the executor's limit allows. The caller's transaction is marked rollback-only. */
public final class TooManySkippedRowsException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Creates one. */
    public TooManySkippedRowsException(String message) {
        super(message);
    }
}
