package io.keylock.examples.manual.snippets;

import io.keylock.spring.KeyLocked;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.Optional;
import org.springframework.core.annotation.AliasFor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.annotation.Transactional;

/** The annotation, as the README and locking.md show it. */
abstract class Orders {
    private final Reservations reservations;

    Orders(Reservations reservations) {
        this.reservations = reservations;
    }

    @KeyLocked(type = "order", key = "#orderId")
    @Transactional
    public Reservation reserve(String orderId, List<Line> lines) {
        return reservations.findByOrderId(orderId).orElseGet(() -> create(orderId, lines));
    }

    @Scheduled(fixedRate = 60_000)
    @KeyLocked(type = "report", oncePer = "1m")
    public void refreshReport() {
        writeReport();
    }

    abstract Reservation create(String orderId, List<Line> lines);

    abstract void writeReport();

    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @KeyLocked(type = "order", timeout = "2s")
    public @interface OrderLocked {
        @AliasFor(annotation = KeyLocked.class, attribute = "key")
        String value();
    }

    interface Reservations {
        Optional<Reservation> findByOrderId(String orderId);
    }

    record Reservation(String orderId) {}

    record Line(String sku, int quantity) {}
}
