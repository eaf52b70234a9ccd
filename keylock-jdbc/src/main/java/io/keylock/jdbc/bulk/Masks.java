package io.keylock.jdbc.bulk;

import java.util.regex.Pattern;

/** Makes keys and names fit for a log. */
final class Masks {
    private static final int MOST_SHOWN = 4;
    private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

    private Masks() {}

    /** Shows the last quarter of a key, and at most four characters. */
    static String allButTheEnd(String key) {
        int shown = Math.min(MOST_SHOWN, key.codePointCount(0, key.length()) / 4);
        return "***" + key.substring(key.offsetByCodePoints(key.length(), -shown));
    }

    static String oneLine(String text) {
        return UNSAFE.matcher(text).replaceAll("?");
    }
}
