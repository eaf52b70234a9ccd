package io.keylock.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import io.keylock.jdbc.idempotent.InvalidIdempotencyKeyException;
import io.keylock.spring.Idempotent;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

@WebMvcTest(properties = {"keylock.backend=memory", "spring.main.web-application-type=servlet"})
@ContextConfiguration(classes = IdempotentSliceTest.Orders.class)
class IdempotentSliceTest {
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(KeyLockAutoConfiguration.class))
            .withPropertyValues("keylock.backend=memory", "spring.datasource.generate-unique-name=true")
            .withBean(Orders.class);

    @RestController
    static class Orders {
        @PostMapping("/orders")
        @Idempotent(type = "order", key = "#key")
        public String place(@RequestHeader("Idempotency-Key") String key) {
            return UUID.randomUUID().toString();
        }
    }

    @Test
    void aWebSliceRunsEachCallAndChecksItsKey(@Autowired MockMvc mvc, @Autowired Orders orders) throws Exception {
        String answer = mvc.perform(post("/orders").header("Idempotency-Key", "a"))
                .andReturn()
                .getResponse()
                .getContentAsString();

        assertThat(answer).hasSize(36).isNotEqualTo(orders.place("a"));
        assertThatThrownBy(() -> orders.place(" ")).isInstanceOf(InvalidIdempotencyKeyException.class);
    }

    @Test
    void aSliceWithADatabaseClaims() {
        application
                .withConfiguration(AutoConfigurations.of(
                        TestSliceAutoConfiguration.class,
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class))
                .run(context -> {
                    Orders orders = context.getBean(Orders.class);
                    assertThat(orders.place("a")).isEqualTo(orders.place("a"));
                });
    }

    @Test
    void anApplicationWithNoDatabaseIsRefused() {
        application.run(context -> assertThat(context).getFailure().hasStackTraceContaining("no IdempotentSection"));
    }
}
