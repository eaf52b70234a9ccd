package io.keylock.compatibility.boot4;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The HTTP answers and the health indicator, on a real server with either web stack. */
class WebIT {
    @RestController
    @EnableAutoConfiguration(excludeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
    static class Orders {
        private final KeyLockManager locks;

        Orders(KeyLockManager locks) {
            this.locks = locks;
        }

        @GetMapping("/orders/{id}")
        void touch(@PathVariable String id) {
            locks.acquire("order:" + id, Duration.ZERO).close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void answersABusyKeyAndAnOutage(WebApplicationType stack) throws Exception {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Orders.class)
                .web(stack)
                .run(
                        "--keylock.backend=memory",
                        "--keylock.idempotency.initialize-schema=never",
                        "--server.port=0",
                        "--spring.web.error.include-message=always",
                        "--management.endpoints.web.exposure.include=health",
                        "--management.endpoint.health.show-details=always")) {
            KeyLockManager locks = context.getBean(KeyLockManager.class);
            KeyLock held = locks.acquire("order:secret", Duration.ZERO);
            HttpResponse<String> busy = get(context, "/orders/secret");
            held.close();

            assertThat(busy.statusCode()).isEqualTo(409);
            assertThat(busy.headers().firstValue("Retry-After")).contains("1");
            assertThat(busy.headers().firstValue("Content-Type")).contains("application/problem+json");
            assertThat(busy.body()).contains("\"status\":409").doesNotContain("secret");
            assertThat(get(context, "/actuator/health/keylock").body())
                    .contains("\"status\":\"UP\"", "\"backend\":\"memory\"");

            locks.close();

            assertThat(get(context, "/orders/secret").statusCode()).isEqualTo(503);
            assertThat(get(context, "/actuator/health").statusCode()).isEqualTo(503);
        }
    }

    private static HttpResponse<String> get(ConfigurableApplicationContext context, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }
}
