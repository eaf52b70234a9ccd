-- The prefix keeps the demo away from the tables of a database that it is pointed at.
CREATE TABLE IF NOT EXISTS keylock_demo_stock_item (
    sku      VARCHAR(64) NOT NULL PRIMARY KEY,
    on_hand  INT         NOT NULL,
    reserved INT         NOT NULL,
    CONSTRAINT keylock_demo_stock_item_not_oversold CHECK (reserved BETWEEN 0 AND on_hand)
);

CREATE TABLE IF NOT EXISTS keylock_demo_reservation (
    id       BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
    order_id VARCHAR(64) NOT NULL,
    CONSTRAINT keylock_demo_reservation_once_per_order UNIQUE (order_id)
);

CREATE TABLE IF NOT EXISTS keylock_demo_reservation_line (
    reservation_id BIGINT      NOT NULL,
    sku            VARCHAR(64) NOT NULL,
    quantity       INT         NOT NULL,
    PRIMARY KEY (reservation_id, sku),
    FOREIGN KEY (reservation_id) REFERENCES keylock_demo_reservation (id),
    FOREIGN KEY (sku) REFERENCES keylock_demo_stock_item (sku)
);
