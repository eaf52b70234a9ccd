package io.keylock.examples.reservation.domain;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Reserves stock in the natural way, which is right only while requests for one order come one at a time. */
@Service
public class ReservationService {
    private final ReservationRepository reservations;
    private final StockItemRepository stock;

    ReservationService(ReservationRepository reservations, StockItemRepository stock) {
        this.reservations = reservations;
        this.stock = stock;
    }

    /** Looks up the order, locks the stock rows, looks again, and inserts. */
    @Transactional
    public ReservationResult reserve(ReservationRequest request) {
        Optional<ReservationResult> earlier = replay(request);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        List<StockItem> items = lockStock(request);
        // This second look seems to close the race. But a request for other SKUs has locked other rows, and under
        // REPEATABLE READ even one that waited for these rows reads the snapshot of its first look.
        return replay(request).orElseGet(() -> create(request, items));
    }

    private Optional<ReservationResult> replay(ReservationRequest request) {
        return reservations.findByOrderId(request.orderId()).map(reservation -> reservation.replayFor(request));
    }

    /** In SKU order, so that two orders never deadlock on their rows. */
    private List<StockItem> lockStock(ReservationRequest request) {
        return request.lines().keySet().stream()
                .map(sku -> stock.findForUpdateBySku(sku)
                        .orElseThrow(() -> new StockUnavailableException("There is no SKU " + sku)))
                .toList();
    }

    private ReservationResult create(ReservationRequest request, List<StockItem> items) {
        for (StockItem item : items) {
            item.reserve(Objects.requireNonNull(request.lines().get(item.sku())));
        }
        return new ReservationResult(reservations.save(new Reservation(request)).id(), true);
    }
}
