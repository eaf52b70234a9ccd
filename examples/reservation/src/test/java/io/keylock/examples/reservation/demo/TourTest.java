package io.keylock.examples.reservation.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.examples.reservation.ReservationApplication;
import io.keylock.examples.reservation.domain.StockItemRepository;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class TourTest {

    @Test
    void everyStepGetsTheStatusThatItAnnounces() throws Exception {
        try (ConfigurableApplicationContext context = SpringApplication.run(
                ReservationApplication.class,
                "--spring.profiles.active=serve",
                "--server.port=0",
                "--demo.tour=true")) {
            Tour tour = context.getBean(Tour.class);
            HttpClient client = HttpClient.newHttpClient();

            for (Tour.Step step : tour.steps()) {
                HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(tour.address() + step.path()));
                if (step.json() != null) {
                    request.header("Content-Type", "application/json").POST(BodyPublishers.ofString(step.json()));
                }
                HttpResponse<String> response = client.send(request.build(), BodyHandlers.ofString());

                assertThat(response.statusCode()).as(response.body()).isEqualTo(step.status());
            }

            // As a second start on the same database does.
            tour.begin();
            StockItemRepository stock = context.getBean(StockItemRepository.class);
            assertThat(stock.findById("pen").orElseThrow().reserved()).isEqualTo(2);
        }
    }
}
