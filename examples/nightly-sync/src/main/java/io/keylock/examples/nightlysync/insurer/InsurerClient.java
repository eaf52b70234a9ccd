package io.keylock.examples.nightlysync.insurer;

import static java.util.Objects.requireNonNull;

import java.net.http.HttpClient;
import java.time.Duration;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;

/** Calls the outside API, and blocks until it answers. */
@Component
public class InsurerClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final InsurerServer server;
    private final RestClient http;

    InsurerClient(InsurerServer server) {
        this.server = server;
        JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory(HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(TIMEOUT)
                .build());
        requests.setReadTimeout(TIMEOUT);
        http = RestClient.builder().requestFactory(requests).build();
    }

    /** Which of the two insurers has that schedule's contracts. */
    public static int insurerOf(long scheduleId) {
        return Math.floorMod(scheduleId, 2);
    }

    public Snapshot fetch(long scheduleId) {
        return requireNonNull(
                http.get().uri(server.contractsOf(scheduleId)).retrieve().body(Snapshot.class));
    }
}
