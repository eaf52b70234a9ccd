package io.keylock.examples.reservation.domain;

import jakarta.persistence.LockModeType;
import java.util.Optional;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;

/** The reservations. */
public interface ReservationRepository extends JpaRepository<Reservation, Long> {

    @EntityGraph(attributePaths = "lines")
    Optional<Reservation> findByOrderId(String orderId);

    /** Reads the latest row, whatever the snapshot. Not its lines: locking a gap among those would block other orders. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Reservation> findForUpdateByOrderId(String orderId);

    /** Waits for a rival's uncommitted row. MySQL's update count is 1 either way, so none is returned. */
    @Modifying
    void insertUnlessPresent(String orderId, String attempt);
}
