package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.domain.Reservation;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request, and the result or the failure that its caller got. */
record Call(
        ReservationRequest request,
        @Nullable ReservationResult result,
        @Nullable RuntimeException failure) {

    static Call make(ReservationStrategy strategy, ReservationRequest request) {
        try {
            return new Call(request, strategy.reserve(request), null);
        } catch (RuntimeException failure) {
            return new Call(request, null, failure);
        }
    }

    Outcome outcome() {
        if (result == null) {
            return Outcome.of(Objects.requireNonNull(failure));
        }
        return result.created() ? Outcome.CREATED : Outcome.REPLAYED;
    }

    /** Whether the caller got what the rules promise, given the reservation that the order ended up with. */
    boolean isRightFor(Reservation stored) {
        return request.lines().equals(stored.lines())
                ? result != null && result.reservationId() == stored.id()
                : outcome() == Outcome.CONFLICT;
    }
}
