package io.keylock.examples.reservation.domain;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a caller asks for.
 *
 * @param lines the quantity of each SKU; kept in SKU order, whatever order they came in
 */
public record ReservationRequest(String orderId, Map<String, Integer> lines) {
    private static final int MAX_ID_LENGTH = 64;

    public ReservationRequest {
        checkId("An order id", orderId);
        if (lines.isEmpty()) {
            throw new IllegalArgumentException("A reservation needs at least one line");
        }
        lines.forEach((sku, quantity) -> {
            checkId("A SKU", sku);
            if (quantity < 1) {
                throw new IllegalArgumentException("The quantity of " + sku + " must be positive, but is " + quantity);
            }
        });
        lines = Collections.unmodifiableMap(new TreeMap<>(lines));
    }

    private static void checkId(String what, String id) {
        if (id.isBlank() || id.length() > MAX_ID_LENGTH) {
            throw new IllegalArgumentException(what + " must not be blank or over " + MAX_ID_LENGTH + " characters");
        }
    }
}
