package io.keylock.examples.reservation.domain;

import java.util.Map;

/**
 * Goods that have arrived.
 *
 * @param lines the quantity of each SKU; kept in SKU order, whatever order they came in
 */
public record Delivery(String deliveryId, Map<String, Integer> lines) {

    public Delivery {
        Inputs.checkId("A delivery id", deliveryId);
        lines = Inputs.checkedLines(lines);
    }
}
