package io.keylock.examples.reservation.web;

import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.TwoInstances;

class HttpApiIT extends HttpApi {

    @Override
    int port() {
        return TwoInstances.port();
    }

    @Override
    KeyLockManager locks() {
        return TwoInstances.bean(0, KeyLockManager.class);
    }
}
