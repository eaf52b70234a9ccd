package io.keylock;

import io.keylock.local.Hold;
import io.keylock.spi.LockMode;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Puts keys, threads and times into words that are safe on one line of a log. */
final class Messages {
    private static final System.Logger LOG = System.getLogger("io.keylock.KeyLockManager");
    private static final int LONGEST_QUOTE = 200;

    private Messages() {}

    /** Quotes a user's text, shortened, with whatever could break or disguise a log line escaped. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        text.codePoints().limit(LONGEST_QUOTE).forEach(c -> append(quoted, c));
        int length = text.codePointCount(0, text.length());
        return quoted.append(length > LONGEST_QUOTE ? "...' (" + length + " characters)" : "'")
                .toString();
    }

    /** To follow "held". */
    static String mode(LockMode mode) {
        return mode.isExclusive() ? "" : " (" + mode + ")";
    }

    static String owner(Hold hold) {
        return hold.owner instanceof Thread thread ? thread(thread) : call(hold.thread());
    }

    static String call(Thread origin) {
        return "an asynchronous call made on " + name(origin);
    }

    static String thread(Thread thread) {
        return name(thread) + (thread.isAlive() ? "" : " (which has ended without closing its KeyLock)");
    }

    static String name(Thread thread) {
        String name = thread.getName();
        return "thread " + (name.isEmpty() ? thread.toString() : quote(name));
    }

    /** For places where a failing logger would leak a lock, fail a finished call or end the watchdog. */
    static void log(System.Logger.Level level, String message, @Nullable Throwable thrown) {
        try {
            LOG.log(level, message, thrown);
        } catch (Throwable broken) {
            // There is nowhere left to report it.
        }
    }

    /** A failure's own words, as one sentence on one line. */
    static String reason(Exception failure) {
        StringBuilder text = new StringBuilder();
        String message = failure.getMessage();
        (message == null ? failure.toString() : message)
                .strip()
                .replaceAll("\\s+", " ")
                .codePoints()
                .forEach(c -> append(text, c));
        return text.toString().endsWith(".") ? text.toString() : text + ".";
    }

    static String time(Duration time) {
        long millis = time.toMillis();
        return millis < 10_000 ? millis + " ms" : String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    private static void append(StringBuilder text, int c) {
        switch (c) {
            case '\n' -> text.append("\\n");
            case '\r' -> text.append("\\r");
            case '\t' -> text.append("\\t");
            default -> {
                if (isUnsafe(c)) {
                    text.append(String.format(Locale.ROOT, "\\u%04x", c));
                } else {
                    text.appendCodePoint(c);
                }
            }
        }
    }

    private static boolean isUnsafe(int c) {
        int type = Character.getType(c);
        boolean turnsTextAround = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
        return turnsTextAround
                || type == Character.CONTROL
                || type == Character.SURROGATE
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
