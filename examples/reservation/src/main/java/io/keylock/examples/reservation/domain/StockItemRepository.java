package io.keylock.examples.reservation.domain;

import jakarta.persistence.LockModeType;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;

/** The stock items, by SKU. */
public interface StockItemRepository extends JpaRepository<StockItem, String> {

    /** Reads the row and locks it until the transaction ends. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<StockItem> findForUpdateBySku(String sku);

    @Modifying
    void insertUnlessPresent(String sku);
}
