package io.keylock.jdbc.idempotent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.function.Function;

/**
 * Stores a result and reads it back. It never sees null, and must go on reading what earlier versions of the application
 * stored, until that is purged.
 *
 * @param <T> the result
 */
public interface ResultCodec<T> {

    /** Returns the bytes to store. */
    byte[] encode(T result);

    /** Returns a result equal to the one that was stored. */
    T decode(byte[] stored);

    /** A codec that stores text, such as JSON or a number, as UTF-8. */
    static <T> ResultCodec<T> text(Function<? super T, String> format, Function<String, ? extends T> parse) {
        requireNonNull(format, "format");
        requireNonNull(parse, "parse");
        return new ResultCodec<>() {
            @Override
            public byte[] encode(T result) {
                String text = format.apply(result);
                if (!UTF_8.newEncoder().canEncode(text)) {
                    throw new IllegalArgumentException(
                            "The result has half of a surrogate pair, as when text is cut inside"
                                    + " an emoji. A replay could not return the same text.");
                }
                return text.getBytes(UTF_8);
            }

            @Override
            public T decode(byte[] stored) {
                return parse.apply(new String(stored, UTF_8));
            }
        };
    }
}
