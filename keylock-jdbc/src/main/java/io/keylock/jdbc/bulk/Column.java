package io.keylock.jdbc.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * What a column is sure to refuse. Wherever the database might round, trim or convert, the value passes.
 *
 * @param unit what the length counts, or null if it is not checked
 * @param least the least number that may round into the column's range, or null if that is not checked
 */
record Column(
        String name,
        boolean refusesNull,
        @Nullable Unit unit,
        long length,
        @Nullable BigDecimal least,
        @Nullable BigDecimal greatest) {

    enum Unit {
        CODE_POINTS,
        UTF_16_UNITS,
        UTF_8_BYTES,
        BYTES
    }

    static Column unchecked(String name) {
        return new Column(name, false, null, 0, null, null);
    }

    @Nullable
    SkipReason refuses(@Nullable Object value) {
        if (value == null) {
            return refusesNull ? SkipReason.NULL : null;
        }
        if (unit != null) {
            return isTooLong(value, unit) ? SkipReason.TOO_LONG : null;
        }
        BigDecimal number = least == null ? null : exact(value);
        return number != null && (number.compareTo(least) < 0 || number.compareTo(greatest) > 0)
                ? SkipReason.OUT_OF_RANGE
                : null;
    }

    private boolean isTooLong(Object value, Unit unit) {
        if (value instanceof byte[] bytes) {
            return unit == Unit.BYTES && bytes.length > length;
        }
        // No unit takes more than three for each char.
        if (!(value instanceof String text) || 3L * text.length() <= length) {
            return false;
        }
        // The database drops white space that does not fit, without an error.
        String kept = text.stripTrailing();
        return switch (unit) {
            case CODE_POINTS -> kept.codePointCount(0, kept.length()) > length;
            case UTF_16_UNITS -> kept.length() > length;
            case UTF_8_BYTES -> kept.length() > length || kept.getBytes(UTF_8).length > length;
            case BYTES -> false;
        };
    }

    private static @Nullable BigDecimal exact(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        if (value instanceof BigInteger whole) {
            return new BigDecimal(whole);
        }
        return value instanceof BigDecimal decimal ? decimal : null;
    }
}
