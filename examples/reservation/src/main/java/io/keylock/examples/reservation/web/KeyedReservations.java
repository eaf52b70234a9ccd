package io.keylock.examples.reservation.web;

import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.strategy.ClaimStrategy;
import io.keylock.spring.Idempotent;
import io.keylock.spring.KeyLocked;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.stereotype.Service;

/** Reserves for a client that sends an {@code Idempotency-Key}: every duplicate gets the very answer of the first. */
@Service
@ConditionalOnWebApplication
class KeyedReservations {
    private final ClaimStrategy claim;

    KeyedReservations(ClaimStrategy claim) {
        this.claim = claim;
    }

    /** It both locks and claims the order, since a request with no key may come by either strategy. */
    @KeyLocked(type = "order", key = "#request.orderId")
    @Idempotent(type = "reservation", key = "#key")
    public ReservationResult reserve(String key, ReservationRequest request) {
        return claim.reserve(request);
    }
}
