CREATE TABLE IF NOT EXISTS stock_item (
    sku      VARCHAR(64) NOT NULL PRIMARY KEY,
    on_hand  INT         NOT NULL,
    reserved INT         NOT NULL,
    CONSTRAINT stock_item_not_oversold CHECK (reserved BETWEEN 0 AND on_hand)
);

CREATE TABLE IF NOT EXISTS reservation (
    id       BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
    order_id VARCHAR(64) NOT NULL,
    CONSTRAINT reservation_once_per_order UNIQUE (order_id)
);

CREATE TABLE IF NOT EXISTS reservation_line (
    reservation_id BIGINT      NOT NULL,
    sku            VARCHAR(64) NOT NULL,
    quantity       INT         NOT NULL,
    PRIMARY KEY (reservation_id, sku),
    FOREIGN KEY (reservation_id) REFERENCES reservation (id),
    FOREIGN KEY (sku) REFERENCES stock_item (sku)
);
