package io.keylock.examples.reservation.domain;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** The steps of reserving stock, from which each strategy makes its flow. */
@Service
public class ReservationService {
    private final ReservationRepository reservations;
    private final StockItemRepository stock;

    ReservationService(ReservationRepository reservations, StockItemRepository stock) {
        this.reservations = reservations;
        this.stock = stock;
    }

    /**
     * The natural flow: looks up the order, locks the stock rows, looks again, and inserts. It is right only while
     * requests for one order come one at a time.
     */
    @Transactional
    public ReservationResult reserve(ReservationRequest request) {
        Optional<ReservationResult> earlier = replay(request);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        List<StockItem> items = lockStock(request);
        // This second look seems to close the race. But a request for other SKUs has locked other rows, and under
        // REPEATABLE READ even one that waited for these rows reads the snapshot of its first look.
        return replay(request)
                .orElseGet(() -> fill(reservations.save(new Reservation(request.orderId())), request, items));
    }

    /** Inserts without looking. That comes first, or a duplicate could be refused the stock that its twin just took. */
    @Transactional(propagation = Propagation.MANDATORY)
    public ReservationResult insert(ReservationRequest request) {
        Reservation inserted = reservations.save(new Reservation(request.orderId()));
        return fill(inserted, request, lockStock(request));
    }

    /** Returns the order's earlier reservation, or nothing if the candidate now has the order and must be fulfilled. */
    @Transactional(propagation = Propagation.MANDATORY)
    public Optional<Reservation> claimReservation(Reservation candidate) {
        reservations.insertUnlessPresent(candidate.orderId(), candidate.attempt());
        Reservation row =
                reservations.findForUpdateByOrderId(candidate.orderId()).orElseThrow();
        if (!row.attempt().equals(candidate.attempt())) {
            return Optional.of(row);
        }
        candidate.storedAs(row);
        return Optional.empty();
    }

    /** Takes the stock for a candidate that won its claim in this transaction. */
    @Transactional(propagation = Propagation.MANDATORY)
    public ReservationResult fulfil(Reservation claimed, ReservationRequest request) {
        return fill(reservations.findById(claimed.id()).orElseThrow(), request, lockStock(request));
    }

    /** The answer that the order's reservation gives to this request, if it has one. */
    @Transactional(propagation = Propagation.MANDATORY)
    public Optional<ReservationResult> replay(ReservationRequest request) {
        return reservations.findByOrderId(request.orderId()).map(reservation -> reservation.replayFor(request));
    }

    /** In SKU order, so that two orders never deadlock on their rows. */
    private List<StockItem> lockStock(ReservationRequest request) {
        return request.lines().keySet().stream()
                .map(sku -> stock.findForUpdateBySku(sku)
                        .orElseThrow(() -> new StockUnavailableException("There is no SKU " + sku)))
                .toList();
    }

    private static ReservationResult fill(Reservation reservation, ReservationRequest request, List<StockItem> items) {
        for (StockItem item : items) {
            int quantity = Objects.requireNonNull(request.lines().get(item.sku()));
            item.reserve(quantity);
            reservation.add(item.sku(), quantity);
        }
        return new ReservationResult(reservation.id(), true);
    }
}
