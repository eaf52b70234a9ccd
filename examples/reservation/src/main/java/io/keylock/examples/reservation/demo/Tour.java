package io.keylock.examples.reservation.demo;

import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.examples.reservation.domain.StockItemRepository;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Gives a served application some stock, and prints curl commands that show its answers. */
@Component
@ConditionalOnProperty("demo.tour")
class Tour {
    private static final int ON_HAND = 1000;

    /** A request (a GET if it has no body), and the status that it gets when the steps are taken in order. */
    record Step(
            int status,
            String meaning,
            String path,
            @Nullable String json) {

        String text(String address) {
            String body = json == null ? "" : " -H 'Content-Type: application/json' -d '" + json + "'";
            return "# " + status + ": " + meaning + "\ncurl -w ' %{http_code}\\n' " + address + path + body + "\n";
        }
    }

    private final StockItemRepository stock;
    private final KeyLockManager locks;
    private final Environment environment;

    // A given database keeps the orders and deliveries of earlier runs.
    private final String run = UUID.randomUUID().toString().substring(0, 8);

    Tour(StockItemRepository stock, KeyLockManager locks, Environment environment) {
        this.stock = stock;
        this.locks = locks;
        this.environment = environment;
    }

    @EventListener(ApplicationReadyEvent.class)
    void begin() {
        for (String sku : List.of("pen", "ink")) {
            if (!stock.existsById(sku)) {
                stock.save(new StockItem(sku, ON_HAND));
            }
        }
        System.out.println("Locks: " + locks + ".\nStrategy: " + environment.getProperty("reservation.strategy", "lock")
                + ". The SKUs are pen and ink. Try these in another terminal; Ctrl-C stops the service.\n\n"
                + steps().stream().map(step -> step.text(address())).collect(Collectors.joining()));
    }

    String address() {
        return "http://127.0.0.1:" + environment.getRequiredProperty("local.server.port");
    }

    List<Step> steps() {
        String order = json("orderId", "A", "pen", 2);
        return List.of(
                new Step(201, "a new reservation", "/reservations", order),
                new Step(200, "the same request gets the same one", "/reservations", order),
                new Step(409, "the same order with other lines", "/reservations", json("orderId", "A", "ink", 1)),
                new Step(422, "more than there is", "/reservations", json("orderId", "B", "ink", 1_000_000)),
                new Step(
                        200,
                        "a delivery, counted once however often it is sent",
                        "/deliveries",
                        json("deliveryId", "D", "pen", 10)),
                new Step(200, "the stock", "/stock/pen", null),
                new Step(200, "the keys that are held now", "/actuator/keylocks", null),
                new Step(200, "the metrics, with keylock.* once a key was locked", "/actuator/metrics", null));
    }

    private String json(String idField, String id, String sku, int quantity) {
        return "{\"" + idField + "\":\"" + id + "-" + run + "\",\"lines\":[{\"sku\":\"" + sku + "\",\"quantity\":"
                + quantity + "}]}";
    }
}
