package io.keylock.spring;

import io.keylock.KeyLockManager;
import java.util.List;
import org.springframework.beans.factory.annotation.Autowired;

/** A bean whose methods can tell which keys they run under. */
abstract class Witness {
    @Autowired
    KeyLockManager locks;

    List<String> held() {
        return Application.heldByThisThread(locks);
    }
}
