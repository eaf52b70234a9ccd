package io.keylock.examples.reservation.domain;

import java.util.Map;

/**
 * What a caller asks for.
 *
 * @param lines the quantity of each SKU; kept in SKU order, whatever order they came in
 */
public record ReservationRequest(String orderId, Map<String, Integer> lines) {

    public ReservationRequest {
        Inputs.checkId("An order id", orderId);
        lines = Inputs.checkedLines(lines);
    }
}
