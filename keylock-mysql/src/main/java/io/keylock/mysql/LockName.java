package io.keylock.mysql;

import io.keylock.Keys;
import io.keylock.spi.KeyDigest;
import java.util.Locale;

/**
 * A key's name on the server, in format 1: {@code kl:type:hash}. Instances of every release must agree on it.
 *
 * <p>MySQL allows 64 characters, ignores their case, and merges or refuses many outside ASCII. So the text has only
 * {@code a-z0-9_.:-}, and is also safe between quotes in SQL.
 */
final class LockName {
    private static final int LONGEST_TYPE = 28;

    private final String text;

    LockName(String namespace, String key) {
        String type = Keys.typeOf(key);
        text = "kl:" + type.substring(0, Math.min(type.length(), LONGEST_TYPE)).toLowerCase(Locale.ROOT) + ":"
                + KeyDigest.of(namespace, key);
    }

    @Override
    public String toString() {
        return text;
    }
}
