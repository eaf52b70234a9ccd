package io.keylock.examples.manual.snippets;

import io.keylock.spring.KeyLocked;

/** Readers and permits, as locking.md shows them. */
class Modes {
    @KeyLocked(type = "price-list", key = "#shop", shared = true)
    public long total(String shop) {
        return shop.length();
    }

    @KeyLocked(type = "insurer", key = "#insurer", permits = "${insurer.most-calls:8}")
    public String quote(String insurer) {
        return insurer;
    }
}
