package io.keylock.examples.reservation.web;

import io.keylock.KeyLockManager;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.context.ActiveProfiles;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT, properties = "reservation.strategy=Recover")
@ActiveProfiles("serve")
class HttpApiTest extends HttpApi {
    @LocalServerPort
    private int port;

    @Autowired
    private KeyLockManager locks;

    @Override
    int port() {
        return port;
    }

    @Override
    KeyLockManager locks() {
        return locks;
    }
}
