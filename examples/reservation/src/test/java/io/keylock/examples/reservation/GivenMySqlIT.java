package io.keylock.examples.reservation;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.demo.Demo;
import io.keylock.examples.reservation.demo.Report;
import io.keylock.testkit.server.MySqlServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class GivenMySqlIT {

    @Test
    void keepsTheRulesAndLeavesTheUsersTablesAlone() throws InterruptedException {
        MySqlServer server = MySqlServer.shared();
        String url = server.jdbcUrl(server.newSchema());
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url, server.username(), server.password()));
        List<String> tables = List.of("reservation", "reservation_line", "stock_item");
        tables.forEach(table -> jdbc.execute("CREATE TABLE " + table + " AS SELECT 'mine' AS owner"));

        try (ConfigurableApplicationContext context = SpringApplication.run(
                ReservationApplication.class,
                "--spring.profiles.active=mysql",
                "--spring.datasource.url=" + url,
                "--spring.datasource.username=" + server.username(),
                "--spring.datasource.password=" + server.password(),
                "--demo.orders=10")) {
            Report report = context.getBean(Demo.class).run();

            assertThat(context.getBean(KeyLockManager.class)).isInstanceOf(DistributedKeyLockManager.class);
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
