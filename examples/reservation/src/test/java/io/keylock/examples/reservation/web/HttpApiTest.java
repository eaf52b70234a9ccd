package io.keylock.examples.reservation.web;

import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.context.ActiveProfiles;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT, properties = "reservation.strategy=Recover")
@ActiveProfiles("serve")
class HttpApiTest extends HttpApi {
    @LocalServerPort
    private int port;

    @Override
    int port() {
        return port;
    }
}
