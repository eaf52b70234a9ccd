package io.keylock.examples.reservation.strategy;

import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.ReservationService;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Wrong: trusts the row locks and the second look. The unique index saves the data, but losers get its error. */
@Component
@Order(0)
class NoLockStrategy implements ReservationStrategy {
    private final ReservationService service;

    NoLockStrategy(ReservationService service) {
        this.service = service;
    }

    @Override
    public ReservationResult reserve(ReservationRequest request) {
        return service.reserve(request);
    }

    @Override
    public String name() {
        return "no key lock";
    }

    @Override
    public boolean isCounterexample() {
        return true;
    }
}
