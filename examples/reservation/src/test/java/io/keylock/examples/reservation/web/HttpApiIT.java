package io.keylock.examples.reservation.web;

import io.keylock.examples.reservation.TwoInstances;

class HttpApiIT extends HttpApi {

    @Override
    int port() {
        return TwoInstances.port();
    }
}
