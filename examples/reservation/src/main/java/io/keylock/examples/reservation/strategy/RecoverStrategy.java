package io.keylock.examples.reservation.strategy;

import io.keylock.TransactionSection;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.ReservationService;
import io.keylock.jdbc.DeadlockRetry;
import org.springframework.core.annotation.Order;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.stereotype.Component;

/** Inserts, and lets the unique index pick the winner. A loser rolls back, then reads the winner's reservation. */
@Component
@Order(3)
public class RecoverStrategy implements ReservationStrategy {
    // When an insert rolls back, those that waited for it deadlock; and again if the survivor rolls back too.
    private final DeadlockRetry retry = DeadlockRetry.builder().maxAttempts(10).build();
    private final TransactionSection transaction;
    private final ReservationService service;

    RecoverStrategy(TransactionSection transaction, ReservationService service) {
        this.transaction = transaction;
        this.service = service;
    }

    @Override
    public ReservationResult reserve(ReservationRequest request) {
        try {
            return retry.run(() -> transaction.run(() -> service.insert(request)));
        } catch (DataIntegrityViolationException violation) {
            // Out here, since the failed transaction can only roll back. With no winner, it was another constraint.
            return transaction.run(() -> service.replay(request)).orElseThrow(() -> violation);
        }
    }

    @Override
    public String name() {
        return "recover";
    }
}
