package io.keylock.spring.boot;

import io.keylock.spring.KeyLocked;

/** Has a locked method that a subclass outside this package cannot override. */
public class BaseInAnotherPackage {
    @KeyLocked(type = "t")
    void work() {}
}
