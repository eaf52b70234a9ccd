package io.keylock.examples.reservation.demo;

import java.util.Map;

/** How the requests for one order differ. */
enum Scenario {
    /** A double click, or a client that retries. */
    SAME_LINES("same lines"),
    /** A basket that changed between the requests: no two callers share a stock row. */
    OTHER_LINES("other lines");

    private final String label;

    Scenario(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    Map<String, Integer> lines(String skuPrefix, int caller) {
        int basket = this == SAME_LINES ? 0 : caller;
        return Map.of(skuPrefix + "-pen-" + basket, 2, skuPrefix + "-ink-" + basket, 1);
    }
}
