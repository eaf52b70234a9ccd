package io.keylock.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PlanTest {

    @Test
    void aFullRunHasEvenTheCostlyFaultsSeveralTimes() {
        Plan plan = Main.parse("redis");
        List<Fault> schedule = Fault.schedule(plan, new Random(1));

        assertThat(schedule).hasSize(1_000).contains(Fault.LONG_PAUSE, Fault.SENTINEL_FAILOVER);
        assertThat(Fault.kindsOf(plan)).allMatch(kind -> Collections.frequency(schedule, kind) >= 2);
    }

    @Test
    void aRunWithFewTransfersFails() {
        assertThat(passesWith(50, 10)).isTrue();
        assertThat(passesWith(49, 10)).isFalse();
        assertThat(passesWith(50, 9)).isFalse();
    }

    private static boolean passesWith(int acknowledged, int annotated) {
        Journal journal = new Journal();
        journal.acknowledged.set(acknowledged);
        journal.annotated.set(annotated);
        Storm.Tally faults = new Storm.Tally(Map.of(Fault.PAUSE, 10), 0, 0);
        Audit clean = new Audit(0, 0, 0, 0, 0, 0, 0);
        return new Verdict(
                        Main.parse("mysql", "--faults=10"),
                        faults,
                        Map.of(),
                        journal,
                        clean,
                        Duration.ZERO,
                        Path.of(""))
                .passed();
    }
}
