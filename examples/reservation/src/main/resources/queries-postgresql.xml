<?xml version="1.0" encoding="UTF-8"?>
<!-- PostgreSQL's upserts. They replace the entities' queries of the same names, which are for MySQL and H2. -->
<entity-mappings xmlns="https://jakarta.ee/xml/ns/persistence/orm" version="3.1">
  <named-native-query name="Reservation.insertUnlessPresent">
    <query>INSERT INTO keylock_demo_reservation (order_id, attempt) VALUES (:orderId, :attempt) ON CONFLICT DO NOTHING</query>
  </named-native-query>
  <named-native-query name="StockItem.insertUnlessPresent">
    <query>INSERT INTO keylock_demo_stock_item (sku, on_hand, reserved) VALUES (:sku, 0, 0) ON CONFLICT DO NOTHING</query>
  </named-native-query>
</entity-mappings>
