package io.keylock.examples.reservation.domain;

/** A request is malformed. The message tells its sender how. */
public final class InvalidRequestException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public InvalidRequestException(String message) {
        super(message);
    }
}
