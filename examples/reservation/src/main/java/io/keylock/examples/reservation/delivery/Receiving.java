package io.keylock.examples.reservation.delivery;

import static java.util.Objects.requireNonNull;

import io.keylock.Keys;
import io.keylock.examples.reservation.domain.Delivery;
import io.keylock.examples.reservation.domain.Warehouse;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.jdbc.idempotent.ResultCodec;
import java.time.Instant;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;

/** Makes an operation idempotent that has no row of its own to put a unique index on. */
@Service
public class Receiving {
    private static final ResultCodec<Instant> TIME = ResultCodec.text(Instant::toString, Instant::parse);

    private final IdempotentSection once;
    private final Warehouse warehouse;

    Receiving(IdempotentSection once, Warehouse warehouse) {
        this.once = once;
        this.warehouse = warehouse;
    }

    /** Returns when the delivery was taken into stock, which is the same for every duplicate. */
    public Instant receive(Delivery delivery) {
        Instant received = once.run(Keys.of("delivery", delivery.deliveryId()), fingerprint(delivery), TIME, () -> {
            warehouse.receive(delivery);
            return Instant.now();
        });
        return requireNonNull(received);
    }

    /** Lines are in SKU order, and no SKU has a line break, so only equal lines give equal text. */
    private static String fingerprint(Delivery delivery) {
        return delivery.lines().entrySet().stream()
                .map(line -> line.getValue() + " " + line.getKey())
                .collect(Collectors.joining("\n"));
    }
}
