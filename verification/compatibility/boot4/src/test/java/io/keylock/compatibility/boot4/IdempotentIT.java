package io.keylock.compatibility.boot4;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.spring.Idempotent;
import io.keylock.spring.boot.KeyLockAutoConfiguration;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;

class IdempotentIT {
    record Receipt(UUID receiptId, Instant paidAt) {}

    static class Payments {
        @Idempotent(type = "payment", key = "#key")
        public ResponseEntity<Receipt> pay(String key) {
            return ResponseEntity.status(201)
                    .header("Location", "/payments/1")
                    .body(new Receipt(UUID.randomUUID(), Instant.now()));
        }
    }

    @Test
    void replaysThroughTheApplicationsJackson3() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        KeyLockAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class))
                .withPropertyValues("keylock.backend=memory", "spring.jackson.property-naming-strategy=SNAKE_CASE")
                .withBean(Payments.class)
                .run(context -> {
                    Payments payments = context.getBean(Payments.class);

                    assertThat(payments.pay("a")).isEqualTo(payments.pay("a"));
                    assertThat(new JdbcTemplate(context.getBean(javax.sql.DataSource.class))
                                    .queryForObject("SELECT result FROM keylock_idempotency", byte[].class))
                            .asString(UTF_8)
                            .contains("receipt_id");
                });
    }
}
