package io.keylock.examples.reservation.strategy;

import io.keylock.TransactionSection;
import io.keylock.examples.reservation.domain.Reservation;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.ReservationService;
import io.keylock.jdbc.DeadlockRetry;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Claims the order's row with an upsert that a duplicate survives, so that one transaction serves winner and loser. */
@Component
@Order(4)
public class ClaimStrategy implements ReservationStrategy {
    // When a claim rolls back, those that waited for it deadlock; and again if the survivor rolls back too.
    private final DeadlockRetry retry = DeadlockRetry.builder().maxAttempts(10).build();
    private final TransactionSection transaction;
    private final ReservationService service;

    ClaimStrategy(TransactionSection transaction, ReservationService service) {
        this.transaction = transaction;
        this.service = service;
    }

    @Override
    public ReservationResult reserve(ReservationRequest request) {
        return retry.run(() -> transaction.run(() -> {
            Reservation candidate = new Reservation(request.orderId());
            return service.claimReservation(candidate)
                    .map(earlier -> earlier.replayFor(request))
                    .orElseGet(() -> service.fulfil(candidate, request));
        }));
    }

    @Override
    public String name() {
        return "claim";
    }
}
