-- Ids are bytes, since the usual collations take "a", "A" and "a " for one id, which a key lock does not.
-- The prefix keeps the demo away from the tables of a database that it is pointed at.
CREATE TABLE IF NOT EXISTS keylock_demo_stock_item (
    sku      VARBINARY(256) NOT NULL PRIMARY KEY,
    on_hand  INT            NOT NULL,
    reserved INT            NOT NULL,
    CONSTRAINT keylock_demo_stock_item_not_oversold CHECK (reserved BETWEEN 0 AND on_hand)
);

-- The order id is the primary key. In a secondary index, a transaction that met a duplicate would block other orders.
CREATE TABLE IF NOT EXISTS keylock_demo_reservation (
    order_id VARBINARY(256) NOT NULL PRIMARY KEY,
    id       BIGINT         NOT NULL AUTO_INCREMENT UNIQUE,
    attempt  CHAR(36)       NOT NULL
);

CREATE TABLE IF NOT EXISTS keylock_demo_reservation_line (
    reservation_id BIGINT         NOT NULL,
    sku            VARBINARY(256) NOT NULL,
    quantity       INT            NOT NULL,
    PRIMARY KEY (reservation_id, sku),
    FOREIGN KEY (reservation_id) REFERENCES keylock_demo_reservation (id),
    FOREIGN KEY (sku) REFERENCES keylock_demo_stock_item (sku)
);
