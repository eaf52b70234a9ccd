package io.keylock.examples.reservation.domain;

import jakarta.persistence.LockModeType;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.NativeQuery;

/** The stock items, by SKU. */
public interface StockItemRepository extends JpaRepository<StockItem, String> {

    /** Reads the row and locks it until the transaction ends. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<StockItem> findForUpdateBySku(String sku);

    @Modifying
    @NativeQuery("""
            INSERT INTO keylock_demo_stock_item (sku, on_hand, reserved) VALUES (:sku, 0, 0)
            ON DUPLICATE KEY UPDATE on_hand = on_hand""")
    void insertUnlessPresent(String sku);
}
