package io.keylock.examples.reservation.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a client of the service sees, on whichever database. */
abstract class HttpApi {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    abstract int port();

    /** The manager of the instance that listens on {@link #port()}. */
    abstract KeyLockManager locks();

    @Test
    void createsReplaysAndRefusesOtherLines() throws Exception {
        deliver("d1", line("pen", 5) + "," + line("잉크/파랑", 5));
        HttpResponse<String> created = reserve("o1", line("pen", 2) + "," + line("잉크/파랑", 1));
        HttpResponse<String> replayed = reserve("o1", line("잉크/파랑", 1) + "," + line("pen", 2));

        assertThat(created.statusCode()).isEqualTo(201);
        assertThat(replayed.statusCode()).isEqualTo(200);
        assertThat(replayed.body()).isEqualTo(created.body());
        assertThat(get(created.headers().firstValue("Location").orElseThrow()).body())
                .isEqualTo(created.body());
        assertProblem(reserve("o1", line("pen", 1)), 409, "other lines");
        assertProblem(reserve("o2", line("pen", 4)), 422, "only 3");
        assertProblem(reserve("o2", line("PEN", 1)), 422, "no SKU PEN");
        assertThat(get("/stock/잉크/파랑").body()).contains(json("'onHand':5,'reserved':1,'available':4"));
        assertProblem(get("/stock/pen%20"), 404, "no SKU");
        assertProblem(get("/reservations/0"), 404, "no reservation");
    }

    @Test
    void showsHeldKeysAndMetrics() throws Exception {
        try (KeyLock ignored = locks().acquire("audit:주문 1", Duration.ZERO)) {
            assertThat(get("/actuator/keylocks").body())
                    .contains(
                            json("'held':1,'keys':[{'key':'audit:주문 1','mode':'exclusive','holder':"),
                            json("'waiters':0"));
        }

        assertThat(get("/actuator/metrics/keylock.hold?tag=type:audit").body())
                .contains(json("{'statistic':'COUNT','value':1.0}"));
        assertThat(post("/actuator/keylocks", "{}").statusCode()).isEqualTo(405);
    }

    @Test
    void idsThatDifferAtAllAreDifferentOrders() throws Exception {
        deliver("d2", line("📦", 100));
        for (String id : List.of("a", "A", "a ", " a", "á", "주문 1", "😀", "😁", "😀".repeat(64))) {
            HttpResponse<String> created = reserve(id, line("📦", 1));
            assertThat(created.statusCode()).as(id).isEqualTo(201);
            assertThat(get(created.headers().firstValue("Location").orElseThrow())
                            .body())
                    .isEqualTo(created.body());
            assertThat(reserve(id, line("📦", 1)).statusCode()).as(id).isEqualTo(200);
        }
    }

    @Test
    void receivesADeliveryOnce() throws Exception {
        HttpResponse<String> first = deliver("입고 1", line("nib", 3) + "," + line("cap", 1));

        assertThat(first.statusCode()).isEqualTo(200);
        assertThat(deliver("입고 1", line("cap", 1) + "," + line("nib", 3)).body())
                .isEqualTo(first.body());
        assertProblem(deliver("입고 1", line("nib", 4)), 409, "other lines");
        deliver("입고 2", line("nib", 4));
        assertThat(get("/stock/nib").body()).contains(json("'onHand':7,"));
    }

    @Test
    void saysWhatIsMalformed() throws Exception {
        Map<String, String> lines = Map.of(
                "",
                "1 to 100 lines",
                "null",
                "A line is missing",
                "{'sku':'x'}",
                "quantity is missing",
                line("x", 0),
                "from 1 to 1000000",
                line("x", -1),
                "from 1 to 1000000",
                line("x", Integer.MAX_VALUE),
                "from 1 to 1000000",
                line("x", Long.MAX_VALUE),
                "/lines/0/quantity",
                line("x", 1.5),
                "/lines/0/quantity",
                line("x", 1) + "," + line("x", 1),
                "more than one line",
                line("x".repeat(300_000), 1),
                "256 KiB");
        for (Map.Entry<String, String> bad : lines.entrySet()) {
            assertProblem(reserve("o", bad.getKey()), 400, bad.getValue());
        }
        for (String id : List.of(" ", "가".repeat(65), "a\\u0000", "\\ud83d")) {
            assertProblem(reserve(id, line("x", 1)), 400, "An order id");
        }
        assertProblem(post("/reservations", "{}"), 400, "orderId is missing");
        assertProblem(post("/reservations", "{"), 400, "one JSON object");
    }

    private static void assertProblem(HttpResponse<String> response, int status, String detail) {
        assertThat(response.body()).contains(detail);
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    }

    private static String line(String sku, Number quantity) {
        return "{'sku':'" + sku + "','quantity':" + quantity + "}";
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }

    private HttpResponse<String> reserve(String id, String lines) throws Exception {
        return post("/reservations", "{'orderId':'" + id + "','lines':[" + lines + "]}");
    }

    private HttpResponse<String> deliver(String id, String lines) throws Exception {
        return post("/deliveries", "{'deliveryId':'" + id + "','lines':[" + lines + "]}");
    }

    private HttpResponse<String> post(String path, String body) throws Exception {
        return CLIENT.send(
                to(path).header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json(body)))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private HttpResponse<String> get(String path) throws Exception {
        return CLIENT.send(to(path).build(), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path));
    }
}
