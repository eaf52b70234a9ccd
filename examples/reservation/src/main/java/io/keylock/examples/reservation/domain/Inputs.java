package io.keylock.examples.reservation.domain;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** What an id and a set of lines may be. Ids are taken as they come: never trimmed, folded or normalized. */
final class Inputs {
    private static final int MAX_ID_LENGTH = 64;
    private static final int MAX_LINES = 100;
    private static final int MAX_QUANTITY = 1_000_000;

    private Inputs() {}

    static void checkId(String what, String id) {
        if (id.isBlank() || id.codePointCount(0, id.length()) > MAX_ID_LENGTH) {
            throw new InvalidRequestException(what + " must not be blank or over " + MAX_ID_LENGTH + " characters");
        }
        // Half a surrogate pair would reach the database as "?", and so meet another id.
        if (id.codePoints().map(Character::getType).anyMatch(t -> t == Character.CONTROL || t == Character.SURROGATE)) {
            throw new InvalidRequestException(what + " must not contain a control character or half a surrogate pair");
        }
    }

    /** Returns the lines in SKU order. */
    static Map<String, Integer> checkedLines(Map<String, Integer> lines) {
        if (lines.isEmpty() || lines.size() > MAX_LINES) {
            throw new InvalidRequestException(
                    "There must be 1 to " + MAX_LINES + " lines, but there are " + lines.size());
        }
        lines.forEach((sku, quantity) -> {
            checkId("A SKU", sku);
            if (quantity < 1 || quantity > MAX_QUANTITY) {
                throw new InvalidRequestException(
                        "The quantity of " + sku + " must be from 1 to " + MAX_QUANTITY + ", but is " + quantity);
            }
        });
        return Collections.unmodifiableMap(new TreeMap<>(lines));
    }
}
