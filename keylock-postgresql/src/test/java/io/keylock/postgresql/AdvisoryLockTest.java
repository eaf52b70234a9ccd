package io.keylock.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.jdbc.transaction.GuardName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdvisoryLockTest {
    /** Computed without this code, for the database {@code shop}. Instances of every release must agree on them. */
    @ParameterizedTest
    @CsvSource({
        "'', order:1, -2669451425405614492, 2637349813422077765, 8700077654521914848, -8700077654521914851",
        "'', Order:1, 4256717945924699203, -8195293090736091746, -893455117076890971, 893455117076890968",
        "'billing', order:1, 9057227711451624242, -4889447407949675226, 6515530457886100594, -6515530457886100593",
        "'', 주문:😀, -8658336093486908034, 399003635002566129, -1401415573661668862, 1401415573661668863"
    })
    void theNumbersAreThoseOfFormat1(
            String namespace, String key, long number, long guard, long slots, long queueOfThree) {
        assertThat(AdvisoryLock.of(namespace, key, GuardName.of("shop", namespace, key)))
                .isEqualTo(new AdvisoryLock(number, guard, slots))
                .extracting(lock -> lock.queue(3))
                .isEqualTo(queueOfThree);
    }
}
