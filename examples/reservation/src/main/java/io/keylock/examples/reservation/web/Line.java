package io.keylock.examples.reservation.web;

import io.keylock.examples.reservation.domain.InvalidRequestException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A line as JSON has it, where anything may be missing. */
record Line(@Nullable String sku, @Nullable Integer quantity) {

    static Map<String, Integer> toQuantities(@Nullable List<@Nullable Line> lines) {
        Map<String, Integer> quantities = new HashMap<>();
        for (Line given : required("lines", lines)) {
            Line line = required("A line", given);
            if (quantities.put(required("sku", line.sku), required("quantity", line.quantity)) != null) {
                throw new InvalidRequestException("The SKU " + line.sku + " is in more than one line");
            }
        }
        return quantities;
    }

    static List<Line> of(Map<String, Integer> quantities) {
        return new TreeMap<>(quantities)
                .entrySet().stream()
                        .map(line -> new Line(line.getKey(), line.getValue()))
                        .toList();
    }

    static <T> T required(String name, @Nullable T value) {
        if (value == null) {
            throw new InvalidRequestException(name + " is missing");
        }
        return value;
    }
}
