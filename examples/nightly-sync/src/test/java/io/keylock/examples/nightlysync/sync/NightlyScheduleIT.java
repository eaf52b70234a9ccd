package io.keylock.examples.nightlysync.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.examples.nightlysync.NightlySyncApplication;
import io.keylock.testkit.server.PostgreSqlServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.JobExecution;
import org.springframework.batch.core.explore.JobExplorer;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.config.ScheduledTaskHolder;

class NightlyScheduleIT {
    private final PostgreSqlServer server = PostgreSqlServer.shared();
    private final String url = server.jdbcUrl(server.newDatabase());

    @Test
    void anInstanceWhoseTickComesAfterTheRunSkipsIt() {
        assertThatThrownBy(() ->
                        start("--keylock.intervals.initialize-schema=never").close())
                .hasStackTraceContaining("io/keylock/jdbc/interval/schema-postgresql.sql");

        try (ConfigurableApplicationContext first = start("--spring.datasource.hikari.auto-commit=false")) {
            assertThat(runsAfterATick(first)).containsExactly(BatchStatus.COMPLETED);
        }
        try (ConfigurableApplicationContext late = start()) {
            assertThat(runsAfterATick(late)).isEmpty();
        }
    }

    private static List<BatchStatus> runsAfterATick(ConfigurableApplicationContext instance) {
        assertThat(instance.getBean(ScheduledTaskHolder.class).getScheduledTasks())
                .singleElement()
                .satisfies(tick -> tick.getTask().getRunnable().run());
        JobExplorer records = instance.getBean(JobExplorer.class);
        return records.getJobInstances("protected", 0, 10).stream()
                .flatMap(job -> records.getJobExecutions(job).stream())
                .map(JobExecution::getStatus)
                .toList();
    }

    private ConfigurableApplicationContext start(String... more) {
        List<String> arguments = new ArrayList<>(List.of(
                "--keylock.backend=postgresql",
                "--demo.customers=1",
                // The 30th of February, so that only the test ticks.
                "--sync.cron=0 0 2 30 2 *",
                "--spring.datasource.url=" + url,
                "--spring.datasource.username=" + server.username(),
                "--spring.datasource.password=" + server.password()));
        arguments.addAll(List.of(more));
        return SpringApplication.run(NightlySyncApplication.class, arguments.toArray(String[]::new));
    }
}
