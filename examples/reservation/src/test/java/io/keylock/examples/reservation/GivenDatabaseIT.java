package io.keylock.examples.reservation;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.demo.Demo;
import io.keylock.examples.reservation.demo.Report;
import io.keylock.testkit.server.MySqlServer;
import io.keylock.testkit.server.PostgreSqlServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class GivenDatabaseIT {

    @Test
    void onMySql() throws InterruptedException {
        MySqlServer server = MySqlServer.shared();
        keepsTheRulesAndLeavesTheUsersTablesAlone(
                "mysql", server.jdbcUrl(server.newSchema()), server.username(), server.password());
    }

    @Test
    void onPostgreSql() throws InterruptedException {
        PostgreSqlServer server = PostgreSqlServer.shared();
        keepsTheRulesAndLeavesTheUsersTablesAlone(
                "postgresql", server.jdbcUrl(server.newDatabase()), server.username(), server.password());
    }

    private static void keepsTheRulesAndLeavesTheUsersTablesAlone(
            String backend, String url, String user, String password) throws InterruptedException {
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url, user, password));
        List<String> tables = List.of("reservation", "reservation_line", "stock_item");
        tables.forEach(table -> jdbc.execute("CREATE TABLE " + table + " AS SELECT 'mine' AS owner"));

        try (ConfigurableApplicationContext context = SpringApplication.run(
                ReservationApplication.class,
                new ReservationCommand()
                        .parse("--url", url, "--user", user, "--password", password, "--orders", "10"))) {
            Report report = context.getBean(Demo.class).run();

            assertThat(context.getBean(KeyLockManager.class).backendName()).isEqualTo(backend);
            assertThat(report.passed()).as(report.text()).isTrue();
        }

        assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM keylock_demo_reservation", int.class))
                .isEqualTo(100);
        for (String table : tables) {
            assertThat(jdbc.queryForList("SELECT * FROM " + table, String.class))
                    .containsExactly("mine");
        }
    }
}
