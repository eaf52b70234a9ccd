package io.keylock.examples.reservation.domain;

/** A line names an unknown SKU, or more than there is, or than there is room for. Nothing was changed. */
public final class StockUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StockUnavailableException(String message) {
        super(message);
    }
}
