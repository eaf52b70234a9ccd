-- For INSERT ... ON DUPLICATE KEY UPDATE.
SET MODE MySQL;

-- H2 counts UTF-16 units, of which an id of 64 characters has up to 128.
CREATE TABLE IF NOT EXISTS keylock_demo_stock_item (
    sku      VARCHAR(128) NOT NULL PRIMARY KEY,
    on_hand  INT          NOT NULL,
    reserved INT          NOT NULL,
    CONSTRAINT keylock_demo_stock_item_not_oversold CHECK (reserved BETWEEN 0 AND on_hand)
);

CREATE TABLE IF NOT EXISTS keylock_demo_reservation (
    order_id VARCHAR(128) NOT NULL PRIMARY KEY,
    id       BIGINT       NOT NULL AUTO_INCREMENT UNIQUE,
    attempt  CHAR(36)     NOT NULL
);

CREATE TABLE IF NOT EXISTS keylock_demo_reservation_line (
    reservation_id BIGINT       NOT NULL,
    sku            VARCHAR(128) NOT NULL,
    quantity       INT          NOT NULL,
    PRIMARY KEY (reservation_id, sku),
    FOREIGN KEY (reservation_id) REFERENCES keylock_demo_reservation (id),
    FOREIGN KEY (sku) REFERENCES keylock_demo_stock_item (sku)
);
