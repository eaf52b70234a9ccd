package io.keylock.examples.reservation.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.examples.reservation.domain.ReservationRequest;
import io.keylock.examples.reservation.domain.ReservationResult;
import io.keylock.examples.reservation.domain.StockItem;
import io.keylock.examples.reservation.domain.StockItemRepository;
import io.keylock.examples.reservation.domain.StockUnavailableException;
import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest(properties = {"demo.orders=10", "demo.callers=4"})
class ReservationRulesTest {
    private static final DemoSettings SIZE = new DemoSettings(20, 16);
    private static final DemoSettings SMALL = new DemoSettings(2, 3);

    @Autowired
    private ReservationStrategy lockStrategy;

    @Autowired
    private ReservationStrategy noLockStrategy;

    @Autowired
    private Race race;

    @Autowired
    private Demo demo;

    @Autowired
    private StockItemRepository stock;

    @Autowired
    private JdbcTemplate jdbc;

    @Test
    void underTheLockTheSameLinesGiveEveryCallerTheSameReservation() throws InterruptedException {
        Tally tally = race.run(lockStrategy, Scenario.SAME_LINES, SIZE);

        assertThat(tally.count(Outcome.CREATED)).isEqualTo(20);
        assertThat(tally.count(Outcome.REPLAYED)).isEqualTo(20 * 15);
        assertThat(tally.keptTheRules()).isTrue();
    }

    @Test
    void underTheLockOtherLinesLetOneSucceedAndGiveTheRestAConflict() throws InterruptedException {
        Tally tally = race.run(lockStrategy, Scenario.OTHER_LINES, SIZE);

        assertThat(tally.count(Outcome.CREATED)).isEqualTo(20);
        assertThat(tally.count(Outcome.CONFLICT)).isEqualTo(20 * 15);
        assertThat(tally.keptTheRules()).isTrue();
    }

    @Test
    void withoutTheLockLosersGetDuplicateKeyErrors() throws InterruptedException {
        // The race is real, so one order may escape it. The test's time limit ends the search if all do.
        Tally tally;
        do {
            tally = race.run(noLockStrategy, Scenario.OTHER_LINES, SIZE);
        } while (tally.keptTheRules());

        assertThat(tally.count(Outcome.DUPLICATE_KEY)).isPositive();
        assertThat(tally.count(Outcome.OTHER_ERROR)).isZero();
        assertThat(tally.stockReservedOnce()).isTrue();
        assertThat(new Report(SIZE, List.of(tally)).passed()).isTrue();
    }

    @Test
    void aRequestThatFailsOnStockReservesNothingAndLeavesTheOrderOpen() {
        stock.saveAll(List.of(new StockItem("공책", 5), new StockItem("연필", 1)));

        assertThatThrownBy(() -> lockStrategy.reserve(new ReservationRequest("주문 1", Map.of("공책", 2, "연필", 2))))
                .isInstanceOf(StockUnavailableException.class)
                .hasMessageContaining("only 1");
        assertThatThrownBy(() -> lockStrategy.reserve(new ReservationRequest("주문 1", Map.of("unknown", 1))))
                .isInstanceOf(StockUnavailableException.class);

        assertThat(lockStrategy
                        .reserve(new ReservationRequest("주문 1", Map.of("공책", 5)))
                        .created())
                .isTrue();
        assertThat(stock.findById("공책").orElseThrow().reserved()).isEqualTo(5);
        assertThat(stock.findById("연필").orElseThrow().reserved()).isZero();
    }

    @Test
    void theDemoReportsWhatTheCallersGot() throws InterruptedException {
        Report report = demo.run();

        assertThat(report.passed()).isTrue();
        for (String flow : List.of("@KeyLocked", "lock", "recover", "claim")) {
            assertThat(report.text())
                    .containsPattern("(?m)^" + flow + " +same lines +10 +30 +0 +0 +0 +once +kept")
                    .containsPattern("(?m)^" + flow + " +other lines +10 +0 +30 +0 +0 +once +kept");
        }
    }

    @Test
    void theDemoFailsAStrategyThatAnswersWithAnotherReservation() throws InterruptedException {
        Report report = reportOn(request -> {
            ReservationResult result = lockStrategy.reserve(request);
            return result.created() ? result : new ReservationResult(result.reservationId() + 1, false);
        });

        assertThat(report.passed()).isFalse();
        assertThat(report.text()).contains("BROKEN", "wrong answers in 2 of 2 orders");
    }

    @Test
    void theDemoFailsAStrategyThatReservesStockAgainOnAReplay() throws InterruptedException {
        Report report = reportOn(request -> {
            ReservationResult result = lockStrategy.reserve(request);
            if (!result.created()) {
                String sku = request.lines().keySet().iterator().next();
                jdbc.update("UPDATE keylock_demo_stock_item SET reserved = reserved + 1 WHERE sku = ?", sku);
            }
            return result;
        });

        assertThat(report.passed()).isFalse();
        assertThat(report.text()).contains("the stock does not add up");
    }

    private Report reportOn(Function<ReservationRequest, ReservationResult> flow) throws InterruptedException {
        ReservationStrategy faulty = new ReservationStrategy() {
            @Override
            public ReservationResult reserve(ReservationRequest request) {
                return flow.apply(request);
            }

            @Override
            public String name() {
                return "faulty";
            }
        };
        return new Report(SMALL, List.of(race.run(faulty, Scenario.SAME_LINES, SMALL)));
    }
}
