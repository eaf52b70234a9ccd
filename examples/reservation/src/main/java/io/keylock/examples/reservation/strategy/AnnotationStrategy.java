package io.keylock.examples.reservation.strategy;

import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.ReservationService;
import io.keylock.spring.KeyLocked;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** The same flow, one request of an order at a time. Each starts its transaction after the one before has committed. */
@Component
@Order(1)
public class AnnotationStrategy implements ReservationStrategy {
    private final ReservationService service;

    AnnotationStrategy(ReservationService service) {
        this.service = service;
    }

    @Override
    @KeyLocked(type = "order", key = "#request.orderId")
    public ReservationResult reserve(ReservationRequest request) {
        return service.reserve(request);
    }

    @Override
    public String name() {
        return "@KeyLocked";
    }
}
