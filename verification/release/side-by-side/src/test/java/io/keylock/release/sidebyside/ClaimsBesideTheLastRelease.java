package io.keylock.release.sidebyside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ClaimsBesideTheLastRelease extends TwoReleases {
    private static final String FINGERPRINT = "연필 ✏️ × 2";

    static Stream<Named<String>> results() {
        return Stream.of(
                Named.of("Hangul, emoji and NUL", "예약 🔒\0\n"),
                Named.of("empty", ""),
                Named.of("null", null),
                Named.of("the longest", "🔒".repeat(16_384)));
    }

    @BeforeAll
    void createTheTableAsItWasReleased() {
        released.createClaimsTable();
    }

    @ParameterizedTest
    @MethodSource("results")
    void eachReplaysTheOthersResultWhole(String result) {
        bothWays((first, duplicate) -> {
            String key = newKey();
            first.claim(key, FINGERPRINT, result);

            assertThat(duplicate.claim(key, FINGERPRINT, "ran again")).isEqualTo(result);
            assertThatThrownBy(() -> duplicate.claim(key, "another request", "ran again"))
                    .asString()
                    .contains("IdempotencyConflictException");
            assertThat(first.claim(key, FINGERPRINT, "ran again")).isEqualTo(result);
        });
    }

    @Test
    void aDuplicateWaitsForTheOthersRunningBody() {
        bothWays((first, duplicate) -> {
            race(first, duplicate);

            assertThat(first.finishClaim(true)).isEqualTo("first");
            assertThat(duplicate.finishClaim(true)).isEqualTo("first");
        });
    }

    @Test
    void aDuplicateTakesOverFromTheOthersFailedBodyAndKeepsItsClaim() {
        bothWays((first, duplicate) -> {
            String key = race(first, duplicate);

            assertThatThrownBy(() -> first.finishClaim(false)).hasMessageContaining("The body failed");
            assertThat(duplicate.finishClaim(true)).isEqualTo("duplicate");
            assertThat(first.claim(key, FINGERPRINT, "ran again")).isEqualTo("duplicate");
        });
    }

    @Test
    void eachPurgesTheOthersClaimsOnlyOnceTheyAreOld() {
        long day = Duration.ofDays(1).toMillis();
        bothWays((first, purger) -> {
            String key = newKey();
            first.claim(key, FINGERPRINT, "first");
            assertThat(purger.purgeClaims(day)).isZero();

            int aged = today.jdbc.update("update keylock_idempotency set created_at = created_at - ?", 2 * day);
            assertThat(purger.purgeClaims(day)).isEqualTo(aged);
            assertThat(first.claim(key, FINGERPRINT, "ran again")).isEqualTo("ran again");
        });
    }

    /** Returns the key once the first is in its body and the duplicate's insert has reached the server. */
    private String race(Instance first, Instance duplicate) {
        String key = newKey();
        first.startClaim(key, FINGERPRINT, "first");
        first.awaitBody();
        duplicate.startClaim(key, FINGERPRINT, "duplicate");
        String inserts = "select id from information_schema.processlist where db = database() and info like 'insert%'";
        await().until(() -> !today.jdbc.queryForList(inserts).isEmpty());
        return key;
    }

    private static String newKey() {
        return "결제:🔒 " + UUID.randomUUID();
    }
}
