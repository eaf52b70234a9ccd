package io.keylock.examples.nightlysync.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import io.keylock.examples.nightlysync.NightlySyncApplication;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

final class Nights {

    private Nights() {}

    static ConfigurableApplicationContext start(String... arguments) {
        return SpringApplication.run(NightlySyncApplication.class, arguments);
    }

    /** Needs 200 customers, whose bad rows cover every reason. */
    static void assertOnlyTheProtectedJobKeepsEveryGoodRow(ConfigurableApplicationContext context) throws Exception {
        Report report = context.getBean(Demo.class).run(System.out);
        System.out.print(report.text());

        assertThat(report.passed()).as(report.text()).isTrue();
        assertThat(report.unprotected.rows().lost()).isPositive();
        assertThat(report.unprotected.counts().deadlocks()).as(report.text()).isPositive();
        Night night = report.guarded;
        assertThat(night.rows().good() + night.rows().bad()).isEqualTo(6_000);
        Map<?, Integer> skipped = night.counts().skipped();
        assertThat(skipped).hasSize(7);
        assertThat(skipped.values().stream().mapToInt(count -> count).sum())
                .isEqualTo(night.rows().bad());
        assertThat(night.counts().failures()).isZero();
        assertThat(night.counts().retries()).isEqualTo(night.counts().deadlocks());
        assertThat(night.peakApiCalls())
                .as("two permits for each of two insurers")
                .isBetween(2, 4);
        boolean inMemory = context.getBean(KeyLockManager.class).backendName().equals("memory");
        assertThat(night.statistics().runs()).isPositive();
        assertThat(night.peakConnections())
                .as("four writers, the statistics job and, on a database, four permits")
                .isBetween(1, inMemory ? 5 : 9);
    }
}
