package io.keylock.examples.reservation.web;

import io.keylock.examples.reservation.delivery.Receiving;
import io.keylock.examples.reservation.domain.Delivery;
import io.keylock.examples.reservation.domain.StockItemRepository;
import io.keylock.jdbc.idempotent.IdempotencyConflictException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Receives and reads stock. */
@RestController
@ConditionalOnWebApplication
class StockController {
    private final Receiving receiving;
    private final StockItemRepository stock;

    StockController(Receiving receiving, StockItemRepository stock) {
        this.receiving = receiving;
        this.stock = stock;
    }

    @PostMapping("/deliveries")
    Receipt receive(@RequestBody Body body) {
        Delivery delivery =
                new Delivery(Line.required("deliveryId", body.deliveryId()), Line.toQuantities(body.lines()));
        return new Receipt(delivery.deliveryId(), receiving.receive(delivery));
    }

    /** KeyLock would answer 422, as it does for a reused {@code Idempotency-Key}. */
    @ExceptionHandler(IdempotencyConflictException.class)
    ProblemDetail deliveryConflict() {
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.CONFLICT, "This delivery was already received with other lines");
    }

    /** The rest of the path, since a SKU may have a slash in it. */
    @GetMapping("/stock/{*path}")
    Level read(@PathVariable String path) {
        String sku = path.replaceFirst("^/", "");
        return stock.findById(sku)
                .map(item -> new Level(sku, item.onHand(), item.reserved(), item.onHand() - item.reserved()))
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no SKU " + sku));
    }

    record Body(@Nullable String deliveryId, @Nullable List<@Nullable Line> lines) {}

    record Receipt(String deliveryId, Instant receivedAt) {}

    record Level(String sku, int onHand, int reserved, int available) {}
}
