package io.keylock.examples.reservation.domain;

import java.util.Optional;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;

/** The reservations. */
public interface ReservationRepository extends JpaRepository<Reservation, Long> {

    @EntityGraph(attributePaths = "lines")
    Optional<Reservation> findByOrderId(String orderId);
}
