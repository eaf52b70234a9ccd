package io.keylock.examples.reservation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.testkit.server.MySqlServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A client that repeats a request with one {@code Idempotency-Key}, while the instance that serves it dies. */
class IdempotencyKeyIT {
    private static final String KEY = "5f1c-secret";

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final MySqlServer server = MySqlServer.shared();
    private final String url = server.jdbcUrl(server.newSchema());
    private final DataSource database = new DriverManagerDataSource(url, server.username(), server.password());
    private final JdbcTemplate sql = new JdbcTemplate(database);

    @Test
    @Timeout(180)
    void everyDuplicateGetsOneAnswerThoughAnInstanceIsKilled(@TempDir Path logs) throws Exception {
        try (ServingJvm doomed = new ServingJvm(server, url, logs.resolve("doomed.log"));
                ServingJvm survivor = new ServingJvm(server, url, logs.resolve("survivor.log"));
                Connection blocker = database.getConnection()) {
            int[] ports = {doomed.awaitPort(), survivor.awaitPort()};
            sql.update("INSERT INTO keylock_demo_stock_item VALUES ('pen', 100, 0)");

            // The first request claims its key and its order, and then stops at the stock's row.
            blocker.setAutoCommit(false);
            new JdbcTemplate(new SingleConnectionDataSource(blocker, true))
                    .queryForList("SELECT * FROM keylock_demo_stock_item FOR UPDATE");
            CompletableFuture<HttpResponse<String>> first = reserve(ports[0], KEY, 2);
            while (!waitsForStock()) {
                assertThat(first).as(() -> first.join().body()).isNotDone();
                Thread.sleep(20);
            }

            HttpResponse<String> early = reserve(ports[1], KEY, 2).get();
            assertThat(early.statusCode()).isEqualTo(409);
            assertThat(early.headers().firstValue("Retry-After")).isPresent();
            assertThat(early.body()).doesNotContain(KEY, "order-1");

            List<CompletableFuture<HttpResponse<String>>> duplicates = IntStream.range(0, 32)
                    .mapToObj(caller -> insist(ports[caller % 2], ports[1]))
                    .toList();
            doomed.kill();
            blocker.rollback();

            assertThatThrownBy(first::get).hasCauseInstanceOf(IOException.class);
            String answer = duplicates.get(0).get().body();
            for (CompletableFuture<HttpResponse<String>> duplicate : duplicates) {
                // With no key, all but one would get 200.
                assertThat(duplicate.get().statusCode())
                        .as(duplicate.get().body())
                        .isEqualTo(201);
                assertThat(duplicate.get().body()).isEqualTo(answer);
            }
            assertThat(reserve(ports[1], KEY, 3).get().statusCode()).isEqualTo(422);
            assertThat(reserve(ports[1], "", 2).get().statusCode()).isEqualTo(400);
            assertThat(reserve(ports[1], "k".repeat(256), 2).get().statusCode()).isEqualTo(400);
            assertThat(sql.queryForObject("SELECT COUNT(*) FROM keylock_demo_reservation", Integer.class))
                    .isOne();
            assertThat(sql.queryForObject("SELECT reserved FROM keylock_demo_stock_item", Integer.class))
                    .isEqualTo(2);
        }
    }

    private boolean waitsForStock() {
        return !sql.queryForList("SELECT id FROM information_schema.processlist WHERE db = DATABASE()"
                        + " AND id <> CONNECTION_ID() AND LOWER(info) LIKE '%stock_item%for update%'")
                .isEmpty();
    }

    /** Asks the other instance if this one is gone, or says to try again. */
    private CompletableFuture<HttpResponse<String>> insist(int port, int other) {
        return reserve(port, KEY, 2)
                .exceptionallyCompose(gone -> reserve(other, KEY, 2))
                .thenCompose(answer -> answer.statusCode() == 409
                                && answer.headers().firstValue("Retry-After").isPresent()
                        ? insist(other, other)
                        : CompletableFuture.completedFuture(answer));
    }

    private CompletableFuture<HttpResponse<String>> reserve(int port, String key, int pens) {
        String body = "{\"orderId\":\"order-1\",\"lines\":[{\"sku\":\"pen\",\"quantity\":" + pens + "}]}";
        return client.sendAsync(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/reservations"))
                        .header("Content-Type", "application/json")
                        .header("Idempotency-Key", key)
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
