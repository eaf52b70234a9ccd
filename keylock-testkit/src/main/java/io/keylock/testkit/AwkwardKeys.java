package io.keylock.testkit;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.provider.Arguments;

/** Keys that a server, a charset, a collation or a hash table is apt to refuse or to merge. */
final class AwkwardKeys {
    private static final String LONG = "k".repeat(4095);

    private AwkwardKeys() {}

    /** A description and two different keys. Only the description is fit for a test report. */
    static Stream<Arguments> pairs() {
        return Stream.of(
                pair("Hangul", "주문:가", "주문:나"),
                pair("composed and decomposed Hangul", "order:\uAC00", "order:\u1100\u1161"),
                pair("emoji", "order:🔒", "order:🔓"),
                pair("accents", "order:e", "order:é"),
                pair("letter case", "order:a", "order:A"),
                pair("letter case of the type", "order:a", "ORDER:a"),
                pair("a trailing space", "order:a", "order:a "),
                pair("only spaces", " ", "  "),
                pair("a trailing NUL", "order:a", "order:a\0"),
                pair("text after a NUL", "order:\0a", "order:\0b"),
                pair("line breaks", "order:a\n", "order:a\r\n"),
                pair("two lone surrogates", "order:\uD800", "order:\uDC00"),
                pair("a lone surrogate and a question mark", "order:\uD800", "order:?"),
                pair("a lone surrogate and the replacement character", "order:\uD800", "order:\uFFFD"),
                pair("one hash tag", "{order}:1", "{order}:2"),
                pair("empty and unbalanced braces", "order:{}", "order:}{"),
                pair("quotes and comments", "order:'; -- \"]]", "order:\\'; -- \"]]"),
                pair("wildcards and placeholders", "order:%s*_{0}", "order:%d*_${0}"),
                pair("equal numbers", "order:1", "order:01"),
                pair("no type and the type 'untyped'", "a", "untyped:a"),
                pair("equal hash codes", "order:Aa", "order:BB"),
                pair("a hash code of zero", "\0", "\0\0"),
                pair("long types", "t".repeat(100) + "a:1", "t".repeat(100) + "b:1"),
                pair("the last of 4,096 characters", LONG + "a", LONG + "b"),
                pair("the first of 4,096 characters", "a" + LONG, "b" + LONG),
                pair("4,096 Hangul characters", "가".repeat(4096), "가".repeat(4095) + "나"));
    }

    /** Different keys with one hash code: {@code Aa} and {@code BB} hash alike, and so does any string of them. */
    static List<String> colliding(int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> IntStream.range(0, 16)
                        .mapToObj(bit -> ((number >> bit) & 1) == 0 ? "Aa" : "BB")
                        .collect(Collectors.joining("", "order:", "")))
                .toList();
    }

    /** An equal key that is not the same object. */
    static String copyOf(String key) {
        return String.valueOf(key.toCharArray());
    }

    private static Arguments pair(String description, String one, String other) {
        return Arguments.of(Named.of(description, one), Named.of("the other", other));
    }
}
