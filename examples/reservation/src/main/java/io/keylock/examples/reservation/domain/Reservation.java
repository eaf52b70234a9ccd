package io.keylock.examples.reservation.domain;

import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.NamedNativeQuery;
import jakarta.persistence.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stock promised to one order. A unique index allows one for each order id. */
@Entity
@Table(name = "keylock_demo_reservation")
@NamedNativeQuery(name = "Reservation.insertUnlessPresent", query = """
            INSERT INTO keylock_demo_reservation (order_id, attempt) VALUES (:orderId, :attempt)
            ON DUPLICATE KEY UPDATE attempt = attempt""")
public class Reservation {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private @Nullable Long id;

    private String orderId;

    /** Differs for every attempt to reserve, so that an attempt can recognize its own row. */
    private String attempt;

    @ElementCollection
    @CollectionTable(name = "keylock_demo_reservation_line", joinColumns = @JoinColumn(name = "reservation_id"))
    @MapKeyColumn(name = "sku")
    @Column(name = "quantity")
    private Map<String, Integer> lines;

    @SuppressWarnings("NullAway.Init") // JPA fills the fields.
    protected Reservation() {}

    /** A candidate for the order. It gets its lines once it has the stock. */
    public Reservation(String orderId) {
        this.orderId = orderId;
        this.attempt = UUID.randomUUID().toString();
        this.lines = new HashMap<>();
    }

    public String orderId() {
        return orderId;
    }

    public long id() {
        return Objects.requireNonNull(id, "Not saved yet");
    }

    /** The quantity of each SKU. */
    public Map<String, Integer> lines() {
        return Map.copyOf(lines);
    }

    String attempt() {
        return attempt;
    }

    void storedAs(Reservation row) {
        id = row.id();
    }

    void add(String sku, int quantity) {
        lines.put(sku, quantity);
    }

    /** Answers a later request for this order: with this reservation if it asks for the same, else with a conflict. */
    public ReservationResult replayFor(ReservationRequest request) {
        if (!lines().equals(request.lines())) {
            throw new ReservationConflictException(orderId);
        }
        return new ReservationResult(id(), false);
    }
}
