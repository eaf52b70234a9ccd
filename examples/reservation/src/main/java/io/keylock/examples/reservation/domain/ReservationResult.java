package io.keylock.examples.reservation.domain;

/**
 * What a caller gets.
 *
 * @param created false if an earlier, equal request had made the reservation
 */
public record ReservationResult(long reservationId, boolean created) {}
