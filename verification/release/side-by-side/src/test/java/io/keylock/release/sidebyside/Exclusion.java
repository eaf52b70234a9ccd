package io.keylock.release.sidebyside;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keylock.KeyLock;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What holds between the releases on every backend that both have. */
abstract class Exclusion extends TwoReleases {
    static final List<List<String>> ORDER = List.of(List.of("order", "1"));

    static Stream<Named<List<String>>> keys() {
        return Stream.of(
                key("plain", "order", "42"),
                key("Hangul", "order", "주문 가"),
                key("decomposed Hangul", "order", "\u1100\u1161"),
                key("emoji", "order", "🔒👩‍👩‍👧"),
                key("a lone surrogate and NUL", "order", "\uD800\0"),
                key("braces, quotes and a trailing space", "order", "{a}'; -- \"]] "),
                key("several parts", "order", "서울", "🔒", "42"),
                key("parts that are escaped", "order", "a:b", "c\\", "undefined", null, ""),
                key("a long type in mixed case", "Order.Line-".repeat(10), "1"),
                key("4,000 characters", "order", "가".repeat(4000)));
    }

    static Stream<Named<LockSpec>> modes() {
        LockSpec order = LockSpec.of("order:1").waitAtMost(Duration.ZERO);
        return Stream.of(Named.of("a reader", order.shared()), Named.of("a permit", order.permits(3)));
    }

    private static Named<List<String>> key(String description, String... typeAndParts) {
        return Named.of(description, Arrays.asList(typeAndParts));
    }

    @AfterEach
    void releaseBoth() {
        released.release();
        today.release();
    }

    @ParameterizedTest
    @MethodSource("keys")
    void eachExcludesTheOther(List<String> key) {
        bothWays((holder, rival) -> {
            assertThat(holder.tryTake(List.of(key))).isTrue();
            assertThat(rival.tryTake(List.of(key))).isFalse();
            assertThat(rival.tryTake(ORDER)).as("another key").isTrue();
            rival.release();
            holder.release();
            assertThat(rival.tryTake(List.of(key))).isTrue();
            rival.release();
        });
    }

    @Test
    void oneHeldKeyStopsACallForManyAndLeavesTheOthersFree() {
        List<List<String>> many = IntStream.range(0, 20)
                .mapToObj(number -> List.of("order", "" + number))
                .toList();
        bothWays((holder, rival) -> {
            assertThat(holder.tryTake(List.of(many.get(7)))).isTrue();
            assertThat(rival.tryTake(many)).isFalse();
            holder.release();
            assertThat(holder.tryTake(many)).isTrue();
            assertThat(many).noneMatch(key -> rival.tryTake(List.of(key)));
            holder.release();
        });
    }

    @ParameterizedTest
    @MethodSource("modes")
    void readersAndPermitsWaitForAReleasedHolder(LockSpec spec) {
        assertThat(released.tryTake(ORDER)).isTrue();
        assertThat(today.locks.tryAcquire(spec)).isEmpty();

        CompletableFuture<String> waiter = CompletableFuture.supplyAsync(
                () -> today.locks.call(spec.waitAtMost(Duration.ofSeconds(30)), () -> "ran"));
        released.release();
        assertThat(waiter.join()).isEqualTo("ran");
        assertThat(released.tryTake(ORDER)).isTrue();
    }

    /** Whether the released instance gets the key while today's has it in that mode. */
    boolean releasedGetsInBeside(LockSpec spec) {
        try (KeyLock member = today.locks.acquire(spec)) {
            return released.tryTake(ORDER);
        }
    }

    @Test
    void aContendedCounterLosesNothingAndStarvesNeither() {
        today.jdbc.execute("create table counter as select 0 as value");
        today.jdbc.execute("create table turn (id serial, instance varchar(8), token bigint)");

        released.startCounting("released", 4);
        today.startCounting("today", 8);
        long committed;
        try {
            await().atMost(90, SECONDS).until(this::countedLongEnough);
        } finally {
            committed = today.stopCounting() + released.stopCounting();
        }

        assertThat(number("select value from counter")).isEqualTo(committed);
        checkTurns();
    }

    /** The key has changed releases many times, and has often gone from one of today's threads to the next. */
    private boolean countedLongEnough() {
        String pairs = "select count(*) from (select instance, lag(instance) over (order by id) previous from turn) t";
        return number(pairs + " where instance <> previous") >= 40
                && number(pairs + " where instance = 'today' and previous = 'today'") >= 200;
    }

    /** What else the backend promises of the rows in {@code turn}. */
    void checkTurns() {}

    long number(String query) {
        return today.jdbc.queryForObject(query, Long.class);
    }
}
