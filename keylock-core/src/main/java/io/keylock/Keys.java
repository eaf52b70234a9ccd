package io.keylock;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Builds the keys that {@code @KeyLocked} builds, so that code and annotation can lock the same thing. */
public final class Keys {
    static final int MAX_LENGTH = 4096;
    static final int MAX_PER_CALL = 10_000;

    private static final String UNTYPED = "untyped";
    private static final String NULL_PART = "undefined";

    private Keys() {}

    /**
     * Returns {@code type:part:part}.
     *
     * <ul>
     *   <li>No part gives {@code type:}, the one key of that type.
     *   <li>One part stands as it is, so {@code Keys.of("order", id)} equals {@code "order:" + id}. If it is a list or
     *       an array of objects, its elements are the parts.
     *   <li>Of several parts, {@code :} and {@code \} get a {@code \} in front, null reads {@code undefined}, and that
     *       word itself {@code \}{@code undefined}. So different parts never give one key.
     *   <li>A Kotlin value class stands for its value, whatever it prints.
     * </ul>
     *
     * @param type letters, digits, {@code _}, {@code .} and {@code -}
     * @throws IllegalArgumentException for a bad type; parts that are all null; a single part that is empty; a part
     *     that is a collection or map, or whose text shows an address, an entity's state or the order of a set; a key
     *     of over 4,096 characters
     */
    public static String of(String type, @Nullable Object @Nullable ... parts) {
        if (type == null || type.isEmpty() || typeLength(type) != type.length()) {
            throw new IllegalArgumentException("A key type consists of A-Z, a-z, 0-9, '_', '.' and '-', but got "
                    + (type == null ? "null" : Messages.quote(type)));
        }
        if (parts != null && parts.length == 1 && isPlain(parts[0])) {
            return check(single(type, parts[0]));
        }
        List<?> values = parts == null ? Arrays.asList((Object) null) : Arrays.asList(parts);
        if (values.isEmpty()) {
            return check(type + ":");
        }
        if (values.size() == 1) {
            Object only = ValueClasses.unboxed(values.get(0));
            values = only instanceof List<?> list ? list : only instanceof Object[] all ? Arrays.asList(all) : values;
        }
        if (values.isEmpty()) {
            throw refused(type, "is an empty list");
        }
        return check(values.size() == 1 ? single(type, ValueClasses.unboxed(values.get(0))) : joined(type, values));
    }

    /** The type that a key begins with, or {@code untyped}. Unlike the key, it is safe to put in a metric. */
    public static String typeOf(String key) {
        int length = typeLength(key);
        return length > 0 && key.startsWith(":", length) ? key.substring(0, length) : UNTYPED;
    }

    static String check(@Nullable String key) {
        if (key == null || key.isEmpty() || key.length() > MAX_LENGTH) {
            throw invalid(key);
        }
        return key;
    }

    static Collection<String> sortedDistinct(Collection<String> keys) {
        TreeSet<String> sorted = new TreeSet<>();
        for (String key : Objects.requireNonNull(keys, "keys")) {
            sorted.add(check(key));
            if (sorted.size() > MAX_PER_CALL) {
                throw new IllegalArgumentException("One call takes at most 10,000 distinct keys, but got " + keys.size()
                        + " keys. Split the work, or lock one coarser key.");
            }
        }
        return sorted;
    }

    private static IllegalArgumentException invalid(@Nullable String key) {
        if (key == null || key.isEmpty()) {
            return new IllegalArgumentException("A key must not be " + (key == null ? "null" : "empty"));
        }
        return tooLong("one of " + key.length());
    }

    private static IllegalArgumentException tooLong(String got) {
        return new IllegalArgumentException(
                "A key has at most 4,096 characters, but got " + got + ". Lock on an id or a digest instead.");
    }

    private static String single(String type, @Nullable Object part) {
        if (part == null) {
            throw refused(type, "is null");
        }
        if (part instanceof Long id) {
            // The usual key, without a text for the number alone.
            return type + ":" + id.longValue();
        }
        String text = text(type, part);
        if (text.isEmpty()) {
            throw refused(type, "is empty");
        }
        return type + ":" + text;
    }

    private static String joined(String type, List<?> parts) {
        StringBuilder key = new StringBuilder(type);
        boolean allNull = true;
        for (Object given : parts) {
            Object part = ValueClasses.unboxed(given);
            key.append(':');
            if (part == null) {
                key.append(NULL_PART);
            } else {
                allNull = false;
                String text = text(type, part);
                key.append(
                        text.equals(NULL_PART)
                                ? "\\" + text
                                : text.replace("\\", "\\\\").replace(":", "\\:"));
            }
            if (key.length() > MAX_LENGTH) {
                throw tooLong("a longer one from " + parts.size() + " parts");
            }
        }
        if (allNull) {
            throw refused(type, "has only null parts");
        }
        return key.toString();
    }

    private static boolean isPlain(@Nullable Object part) {
        return part instanceof String || part instanceof Long || part instanceof Integer;
    }

    private static String text(String type, Object part) {
        boolean plain = isPlain(part);
        if (!plain) {
            String name = part.getClass().getTypeName();
            if (part instanceof Collection<?> || part instanceof Map<?, ?>) {
                throw refused(
                        type,
                        "has a " + name + " as a part, and equal ones need not print alike. List the parts one by one,"
                                + " or take one key for each element (keys = …, or acquireAll)");
            }
            if (!PartText.hasOwnText(part.getClass())) {
                throw refused(
                        type,
                        "is built from a " + name + ", which has no toString of its own, so equal values would give"
                                + " different keys. Use its id instead");
            }
        }
        String text = part.toString();
        if (text == null) {
            throw refused(type, "is built from a " + part.getClass().getTypeName() + " whose toString gives null");
        }
        if (text.length() > MAX_LENGTH) {
            throw tooLong("a part of " + text.length());
        }
        String flaw = plain ? null : PartText.flawOf(part, text);
        if (flaw != null) {
            throw refused(type, "is built from " + flaw);
        }
        return text;
    }

    private static IllegalArgumentException refused(String type, String why) {
        return new IllegalArgumentException("The key of type '" + type + "' " + why + ".");
    }

    private static int typeLength(String text) {
        int length = 0;
        while (length < text.length() && isTypeCharacter(text.charAt(length))) {
            length++;
        }
        return length;
    }

    private static boolean isTypeCharacter(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || c == '_'
                || c == '.'
                || c == '-';
    }
}
