package io.keylock.examples.reservation.domain;

/** A line names an unknown SKU, or asks for more than there is. Nothing was reserved. */
public final class StockUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StockUnavailableException(String message) {
        super(message);
    }
}
