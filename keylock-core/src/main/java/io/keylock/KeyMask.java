package io.keylock;

import io.keylock.spi.KeyDigest;
import java.util.UUID;

/** A key's type and a short hash, by which one process's messages about one key can be matched. */
final class KeyMask {
    /** Without it, whoever reads a log could hash every phone number until one fits. */
    private static final String SALT = UUID.randomUUID().toString();

    private KeyMask() {}

    static String of(String key) {
        return Keys.typeOf(key) + ":#" + KeyDigest.of(SALT, key).substring(0, 10);
    }
}
