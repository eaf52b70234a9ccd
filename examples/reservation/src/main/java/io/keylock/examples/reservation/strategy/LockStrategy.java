package io.keylock.examples.reservation.strategy;

import io.keylock.ExclusiveSection;
import io.keylock.Keys;
import io.keylock.TransactionSection;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.ReservationService;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** The order's lock around the transaction, on any backend. A duplicate starts only after its twin has committed. */
@Component
@Order(2)
public class LockStrategy implements ReservationStrategy {
    private final ExclusiveSection exclusive;
    private final TransactionSection transaction;
    private final ReservationService service;

    LockStrategy(ExclusiveSection exclusive, TransactionSection transaction, ReservationService service) {
        this.exclusive = exclusive;
        this.transaction = transaction;
        this.service = service;
    }

    @Override
    public ReservationResult reserve(ReservationRequest request) {
        return exclusive.run(
                Keys.of("order", request.orderId()), () -> transaction.run(() -> service.reserve(request)));
    }

    @Override
    public String name() {
        return "lock";
    }
}
