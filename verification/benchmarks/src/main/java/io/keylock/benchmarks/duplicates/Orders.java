package io.keylock.benchmarks.duplicates;

import io.keylock.benchmarks.load.Load;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.Outcome;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.examples.reservation.domain.StockItemRepository;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends orders from groups of threads. A group's threads send one order at the same moment, and then the next. */
final class Orders {
    static final int THREADS = 20;
    private static final Duration RAMP_UP = Duration.ofMillis(100);

    /** A turn's calls a second, and its totals from the first call to the last. */
    record Turn(double rate, long calls, long statements, long rollbacks) {}

    private final MySqlDatabase database;
    private final StockItemRepository stock;
    private final List<Map<String, Integer>> baskets = IntStream.range(0, THREADS)
            .mapToObj(group -> Map.of("ink-" + group, 1, "pen-" + group, 1))
            .toList();
    private int turns;

    /** Each group gets SKUs of its own, so that only duplicates ever wait for each other's rows. */
    Orders(MySqlDatabase database, StockItemRepository stock) {
        this.database = database;
        this.stock = stock;
        baskets.forEach(basket -> basket.keySet().forEach(sku -> stock.save(new StockItem(sku, Integer.MAX_VALUE))));
    }

    /** Fails unless every call got its order's one reservation, and each order's stock was reserved once. */
    Turn send(Subject subject, int copies, Duration time) throws InterruptedException {
        // Of one width, so that every subject's orders go to the end of the index.
        long firstOrder = 1_000_000_000L + 1_000_000L * turns++;
        List<Phaser> groups = Stream.generate(() -> new Phaser(copies))
                .limit(THREADS / copies)
                .toList();
        int[] sent = new int[THREADS];
        Map<String, Long> answers = new ConcurrentHashMap<>();
        long reservedBefore = reserved();
        long rollbacksBefore = database.rollbacks();
        long statementsBefore = database.statements();

        Load load = Load.repeat(THREADS, thread -> {
            int group = thread / copies;
            String orderId = (firstOrder + sent[thread]++) + "-" + group;
            groups.get(group).arriveAndAwaitAdvance();
            long id = subject.reserve().applyAsLong(new ReservationRequest(orderId, baskets.get(group)));
            if (answers.computeIfAbsent(orderId, first -> id) != id) {
                throw new IllegalStateException("Order " + orderId + " was answered with two reservations");
            }
        });
        Thread.sleep(RAMP_UP.toMillis());
        double rate = load.rateOver(time);
        load.stop();
        groups.forEach(Phaser::forceTermination);
        Outcome calls = load.finish();

        long statements = database.statements() - statementsBefore - 1;
        long rollbacks = database.rollbacks() - rollbacksBefore;
        if (!calls.failures().isEmpty()) {
            throw new IllegalStateException(
                    subject.label() + " failed " + calls.failures().size() + " calls",
                    calls.failures().get(0));
        }
        long units = reserved() - reservedBefore;
        if (units != 2L * answers.size()) {
            throw new IllegalStateException(
                    subject.label() + " reserved " + units + " units for " + answers.size() + " orders of 2");
        }
        return new Turn(rate, calls.acknowledged(), statements, rollbacks);
    }

    private long reserved() {
        return stock.findAll().stream().mapToLong(StockItem::reserved).sum();
    }
}
