package io.keylock.examples.reservation.domain;

/** The order already has a reservation, with other lines. */
public final class ReservationConflictException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ReservationConflictException(String orderId) {
        super("Order " + orderId + " is already reserved with other lines");
    }
}
