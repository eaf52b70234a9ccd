package io.keylock.examples.reservation.strategy;

import static io.keylock.examples.reservation.TwoInstances.bean;
import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import io.keylock.TransactionSection;
import io.keylock.examples.reservation.delivery.Receiving;
import io.keylock.examples.reservation.domain.Delivery;
import io.keylock.examples.reservation.domain.ReservationConflictException;
import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.examples.reservation.domain.StockItemRepository;
import io.keylock.examples.reservation.domain.StockUnavailableException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.JdbcTemplate;

/** Holds every strategy to the rules, with 32 callers on two instances, and shows the unprotected flow breaking them. */
class DuplicatesIT {
    private static final int CALLERS = 32;

    private final String order = UUID.randomUUID().toString();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Semaphore letGo = new Semaphore(0);
    private final StockItemRepository stock = bean(0, StockItemRepository.class);

    static List<Class<? extends ReservationStrategy>> strategies() {
        return List.of(AnnotationStrategy.class, LockStrategy.class, RecoverStrategy.class, ClaimStrategy.class);
    }

    @AfterEach
    void endThreads() {
        letGo.release();
        threads.shutdownNow();
    }

    @ParameterizedTest
    @MethodSource("strategies")
    void theSameLinesGiveEveryCallerTheSameReservation(Class<ReservationStrategy> type) throws Exception {
        // The winner takes all there is, which must not turn its duplicates away.
        Map<String, Integer> lines = Map.of(stocked("pen", 2), 2, stocked("ink", 1), 1);

        assertOneReservation(answers(together(caller -> reserve(caller, type, lines))));
        lines.forEach((sku, quantity) -> assertThat(reserved(sku)).isEqualTo(quantity));
    }

    @ParameterizedTest
    @MethodSource("strategies")
    void otherSkusLetOneSucceedAndGiveTheRestAConflict(Class<ReservationStrategy> type) throws Exception {
        List<String> skus =
                IntStream.range(0, CALLERS).mapToObj(n -> stocked("pen" + n, 5)).toList();

        List<Object> answers = answers(together(caller -> reserve(caller, type, Map.of(skus.get(caller), 1))));

        assertThat(answers).filteredOn(ReservationResult.class::isInstance).hasSize(1);
        assertThat(answers)
                .filteredOn(ReservationConflictException.class::isInstance)
                .hasSize(CALLERS - 1);
        for (int caller = 0; caller < CALLERS; caller++) {
            assertThat(reserved(skus.get(caller))).isEqualTo(answers.get(caller) instanceof ReservationResult ? 1 : 0);
        }
    }

    @ParameterizedTest
    @MethodSource("strategies")
    void aFirstCallerThatFailsOnStockLeavesTheOrderToThoseWhoWaited(Class<ReservationStrategy> type) throws Exception {
        String scarce = stocked("scarce", 1);
        String pen = stocked("pen", 100);
        holdRow(scarce);
        Future<Object> first = threads.submit(() -> reserve(0, type, Map.of(scarce, 2)));
        until(() -> waitingForRows() == 1);
        List<Future<Object>> rest = together(caller -> reserve(caller, type, Map.of(pen, 1)));
        // Half is enough, and is certain: the other instance does not hold the key, so may not list its waiters.
        until(() -> waitingForRows() + waitingForKeys() > CALLERS / 2);
        letGo.release();

        assertThat(answers(List.of(first))).singleElement().isInstanceOf(StockUnavailableException.class);
        assertOneReservation(answers(rest));
        assertThat(reserved(scarce)).isZero();
        assertThat(reserved(pen)).isEqualTo(1);
    }

    @ParameterizedTest
    @MethodSource("strategies")
    void callersThatAllFailOnStockAreAllToldSo(Class<ReservationStrategy> type) throws Exception {
        Map<String, Integer> lines = Map.of(stocked("scarce", 1), 2);

        assertThat(answers(together(caller -> reserve(caller, type, lines))))
                .hasOnlyElementsOfType(StockUnavailableException.class);
    }

    @Test
    void aDeliveryCountsOnceAndEveryCallerGetsItsReceipt() throws Exception {
        Delivery delivery = new Delivery(order, Map.of(order, 7));

        List<Object> answers =
                answers(together(caller -> bean(caller, Receiving.class).receive(delivery)));

        assertThat(answers).hasOnlyElementsOfType(Instant.class).containsOnly(answers.get(0));
        assertThat(stock.findById(order).orElseThrow().onHand()).isEqualTo(7);
    }

    @Test
    void withoutALockOtherSkusGiveTheLoserAnSqlErrorInsteadOfAConflict() throws Exception {
        String pen = stocked("pen", 5);
        String ink = stocked("ink", 5);
        holdRow(pen);
        Future<Object> loser = threads.submit(() -> reserve(0, NoLockStrategy.class, Map.of(pen, 1)));
        until(() -> waitingForRows() == 1);

        // It needs none of the loser's rows, so nothing makes it wait.
        assertThat(reserve(1, NoLockStrategy.class, Map.of(ink, 1)).created()).isTrue();
        letGo.release();

        assertThat(answers(List.of(loser))).singleElement().matches(DuplicatesIT::isDuplicateKey);
        assertThat(reserved(pen)).isZero();
    }

    @Test
    void withoutALockTheSnapshotHidesTheWinnerFromOneWhoWaitedForTheSameSku() throws Exception {
        String pen = stocked("pen", 5);
        holdRow(pen);
        List<Future<Object>> calls = IntStream.range(0, 2)
                .mapToObj(caller -> threads.<Object>submit(() -> reserve(caller, NoLockStrategy.class, Map.of(pen, 1))))
                .toList();
        // Both have had their first look. The loser's second comes only after the winner's commit.
        until(() -> waitingForRows() == 2);
        letGo.release();

        List<Object> answers = answers(calls);
        assertThat(answers).filteredOn(ReservationResult.class::isInstance).hasSize(1);
        assertThat(answers).filteredOn(DuplicatesIT::isDuplicateKey).hasSize(1);
        assertThat(reserved(pen)).isEqualTo(1);
    }

    private static boolean isDuplicateKey(Object answer) {
        return answer instanceof DataIntegrityViolationException failure
                && failure.toString().contains("Duplicate entry");
    }

    private static void assertOneReservation(List<Object> answers) {
        assertThat(answers).hasOnlyElementsOfType(ReservationResult.class);
        long id = ((ReservationResult) answers.get(0)).reservationId();
        assertThat(Collections.frequency(answers, new ReservationResult(id, true)))
                .isEqualTo(1);
        assertThat(Collections.frequency(answers, new ReservationResult(id, false)))
                .isEqualTo(CALLERS - 1);
    }

    private ReservationResult reserve(
            int caller, Class<? extends ReservationStrategy> type, Map<String, Integer> lines) {
        return bean(caller, type).reserve(new ReservationRequest(order, lines));
    }

    private String stocked(String name, int onHand) {
        return stock.save(new StockItem(order + name, onHand)).sku();
    }

    private int reserved(String sku) {
        return stock.findById(sku).orElseThrow().reserved();
    }

    /** Stops every caller that needs this stock row, until {@code letGo}. */
    private void holdRow(String sku) throws InterruptedException {
        CountDownLatch held = new CountDownLatch(1);
        threads.execute(() -> bean(0, TransactionSection.class).run(() -> {
            assertThat(stock.findForUpdateBySku(sku)).isPresent();
            held.countDown();
            letGo.acquireUninterruptibly();
        }));
        held.await();
    }

    private static int waitingForRows() {
        return bean(1, JdbcTemplate.class)
                .queryForList("SELECT trx_id FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'")
                .size();
    }

    private static int waitingForKeys() {
        return IntStream.range(0, 2)
                .flatMap(instance ->
                        bean(instance, KeyLockManager.class).heldKeys().stream().mapToInt(key -> key.waiters()))
                .sum();
    }

    /** InnoDB refreshes its list of transactions only after 100 ms without a reader. The test's time limit ends this. */
    private static void until(Callable<Boolean> condition) throws Exception {
        do {
            Thread.sleep(120);
        } while (!condition.call());
    }

    private List<Future<Object>> together(IntFunction<Object> call) {
        CyclicBarrier start = new CyclicBarrier(CALLERS);
        return IntStream.range(0, CALLERS)
                .mapToObj(caller -> threads.submit(() -> {
                    start.await();
                    return call.apply(caller);
                }))
                .toList();
    }

    /** Each call's result, or else its exception. */
    private static List<Object> answers(List<Future<Object>> calls) throws InterruptedException {
        List<Object> answers = new ArrayList<>();
        for (Future<Object> call : calls) {
            try {
                answers.add(call.get());
            } catch (ExecutionException failure) {
                answers.add(failure.getCause());
            }
        }
        return answers;
    }
}
