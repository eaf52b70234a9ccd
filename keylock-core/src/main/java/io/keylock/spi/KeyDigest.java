package io.keylock.spi;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A short ASCII stand-in for a key, for servers that would merge, cut or refuse the key itself. It never changes. */
public final class KeyDigest {
    private static final int BYTES = 16;

    private KeyDigest() {}

    /**
     * The first 16 bytes of SHA-256, as 32 lower-case hex digits, over the namespace and then the key. Each is its length
     * (4 bytes) and its UTF-16 units (2 bytes each), big-endian: any charset would merge lone surrogates.
     */
    public static String of(String namespace, String key) {
        ByteBuffer units = ByteBuffer.allocate(8 + 2 * (namespace.length() + key.length()));
        put(units, namespace);
        put(units, key);
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(units.array()), 0, BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }

    private static void put(ByteBuffer units, String text) {
        units.putInt(text.length());
        for (int i = 0; i < text.length(); i++) {
            units.putChar(text.charAt(i));
        }
    }
}
