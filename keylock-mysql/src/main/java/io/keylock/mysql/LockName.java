package io.keylock.mysql;

import io.keylock.Keys;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Locale;

/**
 * A key's name on the server, in format 1: {@code kl:type:hash}. Instances of every release must agree on it.
 *
 * <p>MySQL allows 64 characters, ignores their case, and merges or refuses many outside ASCII. So the text has only
 * {@code a-z0-9_.:-}, and is also safe between quotes in SQL.
 */
final class LockName {
    private static final int LONGEST_TYPE = 28;
    private static final int HASH_BYTES = 16;

    private final String text;

    LockName(String namespace, String key) {
        // UTF-16 units as they are, since every charset would merge lone surrogates.
        ByteBuffer units = ByteBuffer.allocate(8 + 2 * (namespace.length() + key.length()));
        put(units, namespace);
        put(units, key);
        String type = Keys.typeOf(key);
        text = "kl:" + type.substring(0, Math.min(type.length(), LONGEST_TYPE)).toLowerCase(Locale.ROOT) + ":"
                + HexFormat.of().formatHex(sha256().digest(units.array()), 0, HASH_BYTES);
    }

    @Override
    public String toString() {
        return text;
    }

    private static void put(ByteBuffer units, String text) {
        units.putInt(text.length());
        for (int i = 0; i < text.length(); i++) {
            units.putChar(text.charAt(i));
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }
}
