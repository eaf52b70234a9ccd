package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KeysPropertiesTest {
    private static final String SEED = "4096";
    private static final Pattern TYPED = Pattern.compile("([A-Za-z0-9_.-]+):.*", Pattern.DOTALL);

    /** What can be read back loses nothing, so different parts never give one key. */
    @Property(seed = SEED, tries = 5000)
    void severalPartsCanBeReadBackFromTheirKey(@ForAll("types") String type, @ForAll("parts") List<String> parts) {
        String key = Keys.of(type, parts);

        assertThat(key).startsWith(type + ":");
        assertThat(decode(key.substring(type.length() + 1))).isEqualTo(parts);
    }

    @Property(seed = SEED)
    void movingTheBorderBetweenPartsChangesTheKey(@ForAll("texts") String text) {
        List<String> keys = new ArrayList<>();
        for (int border = 0; border <= text.length(); border++) {
            keys.add(Keys.of("t", text.substring(0, border), text.substring(border)));
        }

        assertThat(keys).doesNotHaveDuplicates();
    }

    @Property(seed = SEED)
    void onePartMeetsTheKeyWrittenByHand(@ForAll("types") String type, @ForAll("keys") String id, @ForAll long number) {
        assertThat(Keys.of(type, id)).isEqualTo(type + ":" + id);
        assertThat(Keys.of(type, number)).isEqualTo(type + ":" + number);
    }

    @Property(seed = SEED)
    void argumentsListsAndArraysGiveOneKey(@ForAll("parts") List<String> parts) {
        assertThat(Keys.of("t", parts.toArray())).isEqualTo(Keys.of("t", parts)).isEqualTo(Keys.of("t", (Object)
                parts.toArray()));
    }

    @Property(seed = SEED)
    void noPartReachesTheType(@ForAll("types") String type, @ForAll("parts") List<String> parts) {
        assertThat(Keys.typeOf(Keys.of(type, parts))).isEqualTo(type);
    }

    @Property(seed = SEED)
    void anyKeyHasItsPrefixAsItsTypeOrIsUntyped(@ForAll("keys") String key) {
        Matcher typed = TYPED.matcher(key);

        assertThat(Keys.typeOf(key)).isEqualTo(typed.matches() ? typed.group(1) : "untyped");
    }

    @Property(seed = SEED)
    void callsWithTheSameKeysTakeThemInOneOrder(@ForAll("keyLists") List<String> keys, @ForAll Random random) {
        List<String> repeated = new ArrayList<>(keys);
        repeated.addAll(keys);
        Collections.shuffle(repeated, random);

        assertThat(List.copyOf(Keys.sortedDistinct(repeated)))
                .isEqualTo(keys.stream().distinct().sorted().toList());
    }

    @Provide
    Arbitrary<String> types() {
        return Arbitraries.strings()
                .alpha()
                .numeric()
                .withChars("_.-")
                .ofMinLength(1)
                .ofMaxLength(12);
    }

    /** Mostly the pieces that mean something to the encoding, since random text would hardly ever contain them. */
    @Provide
    Arbitrary<String> texts() {
        Arbitrary<String> special = Arbitraries.of(":", "\\", "undefined", "a", " ", "\n", "\0", "한", "🔒", "\uD800");
        return Arbitraries.oneOf(
                        special, special, special, Arbitraries.strings().all().ofMaxLength(4))
                .list()
                .ofMaxSize(5)
                .map(pieces -> String.join("", pieces));
    }

    @Provide
    Arbitrary<String> keys() {
        return texts().filter(text -> !text.isEmpty());
    }

    @Provide
    Arbitrary<List<String>> keyLists() {
        return keys().list().ofMaxSize(20);
    }

    @Provide
    Arbitrary<List<String>> parts() {
        return texts().injectNull(0.15)
                .list()
                .ofMinSize(2)
                .ofMaxSize(5)
                .filter(parts -> parts.stream().anyMatch(Objects::nonNull));
    }

    private static List<String> decode(String joined) {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        int start = 0;
        for (int i = 0; i <= joined.length(); i++) {
            if (i == joined.length() || joined.charAt(i) == ':') {
                parts.add(joined.substring(start, i).equals("undefined") ? null : part.toString());
                part.setLength(0);
                start = i + 1;
            } else {
                part.append(joined.charAt(joined.charAt(i) == '\\' ? ++i : i));
            }
        }
        return parts;
    }
}
