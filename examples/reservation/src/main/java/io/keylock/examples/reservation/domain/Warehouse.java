package io.keylock.examples.reservation.domain;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Takes goods into stock. It keeps no record of deliveries, so one that is reported twice counts twice. */
@Service
public class Warehouse {
    private final StockItemRepository stock;

    Warehouse(StockItemRepository stock) {
        this.stock = stock;
    }

    /** Adds SKUs that are new. It locks rows in SKU order, as a reservation does. */
    @Transactional
    public void receive(Delivery delivery) {
        delivery.lines().forEach((sku, quantity) -> {
            stock.insertUnlessPresent(sku);
            stock.findForUpdateBySku(sku).orElseThrow().receive(quantity);
        });
    }
}
