package io.keylock.examples.nightlysync.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLockManager;
import io.keylock.examples.nightlysync.insurer.InsurerServer;
import io.keylock.examples.nightlysync.sync.Tally;
import io.keylock.testkit.server.MySqlServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecution;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class NightlySyncIT {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final MySqlServer server = MySqlServer.shared();
    private final String url = server.jdbcUrl(server.newSchema());

    private ConfigurableApplicationContext start(String setting) {
        return Nights.start(
                "--spring.profiles.active=mysql",
                "--spring.datasource.url=" + url,
                "--spring.datasource.username=" + server.username(),
                "--spring.datasource.password=" + server.password(),
                setting);
    }

    @Test
    void onlyTheProtectedJobKeepsEveryGoodRow() throws Exception {
        try (ConfigurableApplicationContext context = start("--demo.customers=200")) {
            Nights.assertOnlyTheProtectedJobKeepsEveryGoodRow(context);
        }
    }

    @Test
    void onlyTheProtectedJobKeepsEveryGoodRowOnAThrowAwayPostgreSql() throws Exception {
        try (ConfigurableApplicationContext context =
                Nights.start("--spring.profiles.active=postgresql", "--demo.customers=200")) {
            assertThat(context.getBean(KeyLockManager.class).backendName()).isEqualTo("postgresql");
            Nights.assertOnlyTheProtectedJobKeepsEveryGoodRow(context);
        }
    }

    @Test
    void holdsOnlyItsPermitsConnectionDuringACallAndRetriesADeadlockInsideTheStep() throws Exception {
        try (ConfigurableApplicationContext context = start("--insurer.latency=2s");
                SingleConnectionDataSource rivals =
                        new SingleConnectionDataSource(url, server.username(), server.password(), true)) {
            Ledger ledger = context.getBean(Ledger.class);
            ledger.reset(1);
            JdbcTemplate rival = new JdbcTemplate(rivals);
            rival.execute("BEGIN");
            // MySQL picks the transaction that has written less as the victim.
            for (int i = 0; i < 100; i++) {
                rival.update("INSERT INTO keylock_demo_insurer VALUES (?)", "R-" + i);
            }
            rival.update("UPDATE keylock_demo_broker SET changes = 1 WHERE id = 0");

            JobExecution run = context.getBean(Demo.class).launch(context.getBean("protectedJob", Job.class));

            InsurerServer api = context.getBean(InsurerServer.class);
            HikariDataSource pool = context.getBean(HikariDataSource.class);
            await().atMost(PATIENCE)
                    .until(() -> api.calls() == 1
                            && pool.getHikariPoolMXBean().getActiveConnections() == 1
                            && api.calls() == 1);
            await().atMost(PATIENCE)
                    .until(() -> !rival.queryForList("SELECT 1 FROM performance_schema.data_lock_waits")
                            .isEmpty());
            rival.update("UPDATE keylock_demo_broker SET changes = 1 WHERE id = 1");
            rival.execute("ROLLBACK");
            await().atMost(PATIENCE).until(() -> !run.isRunning());

            assertThat(run.getStatus()).isEqualTo(BatchStatus.COMPLETED);
            Tally.Counts counts = context.getBean(Tally.class).take();
            assertThat(counts.deadlocks()).isOne();
            assertThat(counts.retries()).isOne();
            assertThat(ledger.check(1).lost()).isZero();
        }
    }
}
