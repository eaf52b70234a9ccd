package io.keylock.spring.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockListener.Refusal;
import io.keylock.KeyLockListener.Request;
import io.keylock.Keys;
import io.keylock.spi.LockMode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyLockMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final KeyLockMetrics metrics = new KeyLockMetrics(registry);

    /** "Aa" and "BB" have one hash code. */
    @Test
    void countsEachRequestUnderItsOwnBackendTypeAndMode() {
        List<String> keys = List.of("Aa:1", "BB:1", "AaAa:1", "주문:1");
        for (int round = 1; round <= 3; round++) {
            for (String backend : List.of("Aa", "BB")) {
                for (LockMode mode : List.of(LockMode.EXCLUSIVE, LockMode.SHARED, new LockMode(round))) {
                    for (String key : keys) {
                        metrics.requested(backend, key, mode).acquired(Duration.ZERO);

                        assertThat(registry.get("keylock.wait")
                                        .tags("backend", backend, "type", Keys.typeOf(key), "mode", mode.name())
                                        .timer()
                                        .count())
                                .isEqualTo(round);
                    }
                }
            }
        }
    }

    @Test
    void tellsWaitersFromHolders() {
        Request first = metrics.requested("memory", "order:1");
        Request second = metrics.requested("memory", "order:1");
        assertGauges(2, 0);
        first.acquired(Duration.ZERO);
        assertGauges(1, 1);
        second.refused(Refusal.BUSY, Duration.ZERO);
        assertGauges(0, 1);
        first.released(Duration.ZERO);
        assertGauges(0, 0);
    }

    private void assertGauges(int waiters, int holders) {
        assertThat(registry.get("keylock.waiters").gauge().value()).isEqualTo(waiters);
        assertThat(registry.get("keylock.holders").gauge().value()).isEqualTo(holders);
    }
}
