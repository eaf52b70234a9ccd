package io.keylock.examples.reservation.web;

import io.keylock.examples.reservation.domain.Reservation;
import io.keylock.examples.reservation.domain.ReservationRepository;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Makes and reads reservations. */
@RestController
@ConditionalOnWebApplication
class ReservationController {
    private final ReservationStrategy strategy;
    private final KeyedReservations keyed;
    private final ReservationRepository reservations;

    ReservationController(
            WebConfiguration.Settings settings,
            BeanFactory beans,
            KeyedReservations keyed,
            ReservationRepository reservations) {
        this.strategy = beans.getBean(settings.strategy().type);
        this.keyed = keyed;
        this.reservations = reservations;
    }

    @PostMapping("/reservations")
    ResponseEntity<View> reserve(
            @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String key, @RequestBody Body body) {
        ReservationRequest request =
                new ReservationRequest(Line.required("orderId", body.orderId()), Line.toQuantities(body.lines()));
        ReservationResult result = key == null ? strategy.reserve(request) : keyed.reserve(key, request);
        return ResponseEntity.status(result.created() ? HttpStatus.CREATED : HttpStatus.OK)
                .location(URI.create("/reservations/" + result.reservationId()))
                .body(new View(result.reservationId(), request.orderId(), Line.of(request.lines())));
    }

    @GetMapping("/reservations/{id}")
    @Transactional(readOnly = true)
    View read(@PathVariable long id) {
        Reservation found = reservations
                .findById(id)
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no reservation " + id));
        return new View(id, found.orderId(), Line.of(found.lines()));
    }

    record Body(@Nullable String orderId, @Nullable List<@Nullable Line> lines) {}

    record View(long id, String orderId, List<Line> lines) {}
}
