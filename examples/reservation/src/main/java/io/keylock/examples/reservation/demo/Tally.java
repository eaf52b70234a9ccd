package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.List;

/**
 * What came of one strategy in one scenario.
 *
 * @param wrongOrders orders with a wrong answer, or without exactly one caller who created the reservation
 * @param stockReservedOnce whether each stock row holds just what the stored reservations add up to
 */
record Tally(
        ReservationStrategy strategy, Scenario scenario, List<Call> calls, int wrongOrders, boolean stockReservedOnce) {

    long count(Outcome outcome) {
        return calls.stream().filter(call -> call.outcome() == outcome).count();
    }

    boolean keptTheRules() {
        return wrongOrders == 0 && stockReservedOnce;
    }
}
