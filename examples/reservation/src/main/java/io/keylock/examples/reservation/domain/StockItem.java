package io.keylock.examples.reservation.domain;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.NamedNativeQuery;
import jakarta.persistence.Table;

/** How much of one article there is, and how much of that is promised to orders. */
@Entity
@Table(name = "keylock_demo_stock_item")
@NamedNativeQuery(name = "StockItem.insertUnlessPresent", query = """
            INSERT INTO keylock_demo_stock_item (sku, on_hand, reserved) VALUES (:sku, 0, 0)
            ON DUPLICATE KEY UPDATE on_hand = on_hand""")
public class StockItem {
    private static final int CAPACITY = 1_000_000_000;

    @Id
    private String sku;

    private int onHand;
    private int reserved;

    @SuppressWarnings("NullAway.Init") // JPA fills the fields.
    protected StockItem() {}

    public StockItem(String sku, int onHand) {
        this.sku = sku;
        this.onHand = onHand;
    }

    public String sku() {
        return sku;
    }

    public int onHand() {
        return onHand;
    }

    public int reserved() {
        return reserved;
    }

    void receive(int quantity) {
        if (quantity > CAPACITY - onHand) {
            throw new StockUnavailableException("There is room for only " + (CAPACITY - onHand) + " more of " + sku);
        }
        onHand += quantity;
    }

    void reserve(int quantity) {
        int available = onHand - reserved;
        if (quantity > available) {
            throw new StockUnavailableException(
                    "Asked for " + quantity + " of " + sku + ", but only " + available + " are available");
        }
        reserved += quantity;
    }
}
