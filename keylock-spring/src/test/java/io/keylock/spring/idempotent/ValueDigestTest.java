package io.keylock.spring.idempotent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockMultipartFile;

class ValueDigestTest {
    record Deposit(@JsonIgnore int amount) {}

    record Withdrawal(int amount) {}

    @Test
    void ignoresTheOrderOfMapsAndSets() {
        Map<String, Object> reversed = new LinkedHashMap<>();
        reversed.put("b", new LinkedHashSet<>(List.of(2, 1)));
        reversed.put("a", new Deposit(1));

        assertThat(ValueDigest.of(reversed))
                .isEqualTo(ValueDigest.of(
                        new TreeMap<>(Map.of("a", new Deposit(1), "b", new LinkedHashSet<>(List.of(1, 2))))));
    }

    @Test
    void tellsDifferentValuesApart() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);

        assertThat(Stream.of(
                                new Deposit(1),
                                new Deposit(2),
                                new Withdrawal(1),
                                List.of(1, 2),
                                List.of(2, 1),
                                List.of("a", "b"),
                                List.of("ab", ""),
                                "1",
                                1,
                                null,
                                "null",
                                "\uD800",
                                "?",
                                cycle,
                                new MockMultipartFile("f", new byte[] {1}),
                                new MockMultipartFile("f", new byte[] {2}))
                        .map(ValueDigest::of))
                .doesNotHaveDuplicates();
    }

    @Test
    void leavesOutFrameworkObjectsAndRefusesAStream() {
        assertThat(ValueDigest.of(new MockHttpServletRequest())).isEqualTo(ValueDigest.of(null));
        assertThatThrownBy(() -> ValueDigest.of(InputStream.nullInputStream())).isInstanceOf(ValueDigest.Opaque.class);
    }

    @Test
    void isTheSameInEveryJvm() {
        assertThat(ValueDigest.of(List.of("차", Set.of(1, 2))))
                .isEqualTo("c8813642e38d661677314f6b71b79258e43866d047b3099eefbe8e32c52c3768");
    }
}
