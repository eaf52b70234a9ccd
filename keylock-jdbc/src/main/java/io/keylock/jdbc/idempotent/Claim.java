package io.keylock.jdbc.idempotent;

import io.keylock.Keys;
import io.keylock.spi.KeyDigest;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One call's row. Digests compare exactly whatever the collation or length, and keep users' text out of the table.
 *
 * @param claimant stands in the row until its result is stored, and tells the call its own row from an older one
 */
record Claim(String type, String keyDigest, String fingerprintDigest, long claimant) {
    private static final int LONGEST_TYPE = 64;

    static Claim of(String key, String fingerprint) {
        if (key == null || key.isBlank()) {
            throw new InvalidIdempotencyKeyException("A key must not be " + (key == null ? "null" : "empty or blank"));
        }
        if (fingerprint == null) {
            throw new IllegalArgumentException(
                    "A fingerprint must not be null. Pass \"\" if the key alone identifies the request.");
        }
        String type = Keys.typeOf(key);
        String keyDigest = KeyDigest.of("", key);
        return new Claim(
                type.substring(0, Math.min(type.length(), LONGEST_TYPE)),
                keyDigest,
                KeyDigest.of(keyDigest, fingerprint),
                ThreadLocalRandom.current().nextLong());
    }

    /** Stands for the key in the queue and in messages. */
    String name() {
        return type + ":" + keyDigest;
    }
}
