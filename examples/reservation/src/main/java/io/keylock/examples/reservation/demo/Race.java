package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.domain.Reservation;
import io.keylock.examples.reservation.domain.ReservationRepository;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.examples.reservation.domain.StockItemRepository;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** Sends each order from several threads at once, then compares their answers with the database. */
@Component
class Race {
    private final ReservationRepository reservations;
    private final StockItemRepository stock;

    Race(ReservationRepository reservations, StockItemRepository stock) {
        this.reservations = reservations;
        this.stock = stock;
    }

    Tally run(ReservationStrategy strategy, Scenario scenario, DemoSettings size) throws InterruptedException {
        // Each race has orders and stock of its own, so nothing has to be deleted between races.
        String prefix = UUID.randomUUID().toString();
        List<Map<String, Integer>> baskets = IntStream.range(0, size.callers())
                .mapToObj(caller -> scenario.lines(prefix, caller))
                .toList();
        Set<String> skus = stockUp(baskets, size.orders());

        List<Call> calls = new ArrayList<>();
        Map<String, Integer> promised = new HashMap<>();
        int wrongOrders = 0;
        ExecutorService callers = Executors.newFixedThreadPool(size.callers());
        try {
            for (int order = 0; order < size.orders(); order++) {
                String orderId = prefix + "-" + order;
                List<Call> answers = sendTogether(callers, strategy, orderId, baskets);
                calls.addAll(answers);
                Optional<Reservation> stored = reservations.findByOrderId(orderId);
                stored.ifPresent(
                        found -> found.lines().forEach((sku, units) -> promised.merge(sku, units, Integer::sum)));
                if (stored.isEmpty() || !areRight(answers, stored.get())) {
                    wrongOrders++;
                }
            }
        } finally {
            callers.shutdownNow();
        }
        boolean reservedOnce = stock.findAllById(skus).stream()
                .allMatch(item -> item.reserved() == promised.getOrDefault(item.sku(), 0));
        return new Tally(strategy, scenario, calls, wrongOrders, reservedOnce);
    }

    /** Enough for every call to succeed, so that running out cannot hide stock that was reserved twice. */
    private Set<String> stockUp(List<Map<String, Integer>> baskets, int orders) {
        Map<String, Integer> onHand = new HashMap<>();
        baskets.forEach(basket -> basket.forEach((sku, units) -> onHand.merge(sku, units * orders, Integer::sum)));
        onHand.forEach((sku, units) -> stock.save(new StockItem(sku, units)));
        return onHand.keySet();
    }

    private static List<Call> sendTogether(
            ExecutorService callers, ReservationStrategy strategy, String orderId, List<Map<String, Integer>> baskets)
            throws InterruptedException {
        CyclicBarrier start = new CyclicBarrier(baskets.size());
        List<Future<Call>> pending = new ArrayList<>();
        for (Map<String, Integer> basket : baskets) {
            ReservationRequest request = new ReservationRequest(orderId, basket);
            pending.add(callers.submit(() -> {
                start.await();
                return Call.make(strategy, request);
            }));
        }
        List<Call> calls = new ArrayList<>();
        for (Future<Call> call : pending) {
            try {
                calls.add(call.get());
            } catch (ExecutionException e) {
                throw new IllegalStateException("A caller died", e);
            }
        }
        return calls;
    }

    private static boolean areRight(List<Call> calls, Reservation stored) {
        return calls.stream().filter(call -> call.outcome() == Outcome.CREATED).count() == 1
                && calls.stream().allMatch(call -> call.isRightFor(stored));
    }
}
