package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.spi.Intervals;
import io.keylock.spi.Intervals.Reading;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PeriodTest {
    private static final long START = 1_800_000_000_000L;

    private final AtomicLong now = new AtomicLong();
    private final MemoryIntervals store = new MemoryIntervals(now::get);

    @Test
    void noTickIsMissedThoughSomeAreLateAndTheSchedulersClockIsFast() {
        assertThat(runs(LongStream.range(0, 10_000).map(i -> i * 4_999 + (i % 2 == 0 ? 900 : 0))))
                .isEqualTo(10_000);
    }

    @Test
    void callersThatAskAllTheTimeUseTheToleranceOnce() {
        assertThat(runs(LongStream.range(0, 50_000).map(i -> i * 10))).isEqualTo(101);
    }

    @Test
    void aClockThatIsSetBackStopsNothing() {
        assertThat(runs(LongStream.of(1_000_000, 0, 100, 5_000))).isEqualTo(3);
    }

    @Test
    void oldEntriesAreDropped() {
        assertThat(runs(LongStream.of(0))).isOne();
        now.addAndGet(61_000);
        assertThat(store.advance("other", store.read("other"), now.get() + 1)).isTrue();
        assertThat(store.read("job").notBefore()).isEqualTo(Intervals.NONE);
    }

    @Test
    void refusesWhatCannotWork() {
        assertThatThrownBy(() -> LockSpec.of("job").oncePer(Duration.ZERO)).hasMessageContaining("from 1 ms");
        assertThatThrownBy(() -> LockSpec.ofAll(List.of("a", "b")).oncePer(Duration.ofDays(1)))
                .hasMessageContaining("one key");
        try (KeyLockManager locks = new DistributedKeyLockManager(new ScriptedBackend())) {
            assertThatThrownBy(() -> locks.check(LockSpec.of("job").oncePer(Duration.ofDays(1))))
                    .isInstanceOf(KeyLockSetupException.class);
        }
    }

    private int runs(LongStream ticks) {
        Period period = new Period(5_000);
        int runs = 0;
        for (long tick : ticks.toArray()) {
            now.set(START + tick);
            Reading seen = store.read("job");
            runs += period.isDue(seen) && store.advance("job", seen, period.next(seen)) ? 1 : 0;
        }
        return runs;
    }
}
