package io.keylock.examples.reservation.strategy;

import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;

/**
 * A way to reserve stock when requests for one order may arrive together. The rules:
 *
 * <ol>
 *   <li>The same order with the same lines gives every caller the same reservation.
 *   <li>The same order with other lines lets one succeed, and gives the rest a conflict.
 *   <li>Stock is reserved once.
 * </ol>
 */
public interface ReservationStrategy {

    /** Call it outside any transaction: a strategy decides where its own begin and end. */
    ReservationResult reserve(ReservationRequest request);

    /** What the demo calls it. */
    String name();

    /** Whether it is only here to show what goes wrong. */
    default boolean isCounterexample() {
        return false;
    }
}
