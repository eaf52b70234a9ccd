package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {

    @ParameterizedTest
    @ValueSource(strings = {"42", "주문 7", "🔒", " ", "a:b", "a\\b", "undefined", "#{1 + 1}", "\uD800"})
    void onePartMeetsTheKeyWrittenByHand(String id) {
        assertThat(Keys.of("order", id)).isEqualTo("order:" + id);
    }

    @Test
    void noPartGivesTheOneKeyOfTheType() {
        assertThat(Keys.of("nightly-report")).isEqualTo("nightly-report:");
    }

    @Test
    void severalPartsAreJoinedByColons() {
        assertThat(Keys.of("order", "acme", 42L, 7)).isEqualTo("order:acme:42:7");
        assertThat(Keys.of("order", "", "")).isEqualTo("order::");
    }

    @Test
    void separatorsInsideSeveralPartsAreEscaped() {
        assertThat(Keys.of("t", "a:b", "c")).isEqualTo("t:a\\:b:c");
        assertThat(Keys.of("t", "a", "b:c")).isEqualTo("t:a:b\\:c");
        assertThat(Keys.of("t", "a\\", "b")).isEqualTo("t:a\\\\:b");
    }

    @Test
    void aNullPartDiffersFromTheWordThatStandsForIt() {
        assertThat(Keys.of("t", "a", null)).isEqualTo("t:a:undefined");
        assertThat(Keys.of("t", "a", "undefined")).isEqualTo("t:a:\\undefined");
        assertThat(Keys.of("t", "a", "\\undefined")).isEqualTo("t:a:\\\\undefined");
    }

    @Test
    void theElementsOfAListOrArrayAreTheParts() {
        assertThat(Keys.of("t", List.of("a", 1))).isEqualTo("t:a:1");
        assertThat(Keys.of("t", (Object) new String[] {"a", "b"})).isEqualTo("t:a:b");
        assertThat(Keys.of("t", List.of("a:b"))).isEqualTo("t:a:b");
    }

    @Test
    void valuesWithTheirOwnTextAreParts() {
        record OrderId(int value) {}

        assertThat(Keys.of("t", new UUID(0, 1), DayOfWeek.MONDAY, LocalDate.of(2024, 2, 29), new OrderId(7)))
                .isEqualTo("t:00000000-0000-0000-0000-000000000001:MONDAY:2024-02-29:OrderId[value=7]");
    }

    @ParameterizedTest
    @NullAndEmptySource
    @ValueSource(strings = {"a:b", "a b", "주문", "order/line"})
    void refusesABadTypeAndNamesTheAllowedCharacters(String type) {
        assertRefused(() -> Keys.of(type, 1), "A-Z, a-z, 0-9");
    }

    @Test
    void aRefusedTypeCannotStartALineInALog() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Keys.of("a\nb", 1))
                .withMessageNotContaining("\n");
    }

    @Test
    void refusesAKeyWithNothingInIt() {
        assertRefused(() -> Keys.of("order", (Object) null), "'order' is null");
        assertRefused(() -> Keys.of("order", (Object[]) null), "'order' is null");
        assertRefused(() -> Keys.of("order", null, null), "only null parts");
        assertRefused(() -> Keys.of("order", ""), "'order' is empty");
        assertRefused(() -> Keys.of("order", List.of()), "empty list");
    }

    @Test
    void refusesAPartThatPrintsItsIdentity() {
        assertRefused(() -> Keys.of("t", new Object()), "java.lang.Object, which has no toString");
        assertRefused(() -> Keys.of("t", "a", new Object()), "no toString");
        assertRefused(() -> Keys.of("t", (Object) new byte[] {1}), "byte[]");
        assertRefused(() -> Keys.of("t", "a", new String[] {"b"}), "java.lang.String[]");
    }

    @Test
    void refusesACollectionAsAPartAndNamesTheRemedy() {
        assertRefused(() -> Keys.of("t", Set.of(1, 2)), "acquireAll");
        assertRefused(() -> Keys.of("t", Map.of(1, 2)), "acquireAll");
        assertRefused(() -> Keys.of("t", "a", List.of(1)), "acquireAll");
    }

    @Test
    @SuppressWarnings("ToStringReturnsNull")
    void refusesAPartWhoseTextIsNull() {
        Object part = new Object() {
            @Override
            public String toString() {
                return null;
            }
        };

        assertRefused(() -> Keys.of("t", part), "toString gives null");
    }

    @Test
    void theLimitOf4096CharactersCountsTypeAndEscapes() {
        assertThat(Keys.of("t", "x".repeat(4094))).hasSize(4096);
        assertRefused(() -> Keys.of("t", "x".repeat(4095)), "4,096");
        assertThat(Keys.of("t", ":".repeat(2046), "x")).hasSize(4096);
        assertRefused(() -> Keys.of("t", ":".repeat(2046), "xx"), "4,096");
        assertRefused(() -> Keys.of("t".repeat(4096)), "4,096");
    }

    @ParameterizedTest
    @CsvSource({
        "order:42, order",
        "order:, order",
        "A.b_c-9:x:y, A.b_c-9",
        "order, untyped",
        ":42, untyped",
        "my order:42, untyped",
        "주문:42, untyped"
    })
    void theTypeIsWhatStandsBeforeTheFirstColon(String key, String type) {
        assertThat(Keys.typeOf(key)).isEqualTo(type);
    }

    @Test
    void theKeysOfOneCallAreSortedAndTakenOnce() {
        assertThat(Keys.sortedDistinct(List.of("b", "a", "B", "b"))).containsExactly("B", "a", "b");
    }

    @Test
    void oneBadKeyRefusesTheWholeCall() {
        assertRefused(() -> Keys.sortedDistinct(Arrays.asList("a", null)), "null");
        assertRefused(() -> Keys.sortedDistinct(List.of("a", "")), "empty");
        assertRefused(() -> Keys.sortedDistinct(List.of("a", "x".repeat(4097))), "4,096");
    }

    @Test
    void theLimitOf10000KeysCountsDistinctOnes() {
        List<String> keys = new ArrayList<>(Collections.nCopies(5, "k0"));
        IntStream.range(0, 10_000).forEach(i -> keys.add("k" + i));
        assertThat(Keys.sortedDistinct(keys)).hasSize(10_000);

        keys.add("one more");
        assertRefused(() -> Keys.sortedDistinct(keys), "10,000");
    }

    private static void assertRefused(ThrowingCallable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }
}
