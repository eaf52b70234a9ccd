package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The scripts alone, in the orders that a network can put them in. These also pin the stored format. */
class ScriptsIT extends RedisScenario {
    private final Map<String, String> stamps = new HashMap<>();

    @Test
    void storesFormatOne() {
        String stamp = acquire("a", 0).substring(1);
        acquire("b", 60_000);

        assertThat(server.command("HMGET", HASH, "mode", "owner", "stamp", "holder")
                        .lines())
                .containsExactly("exclusive", "a:1", stamp, "7@a");
        long until = Long.parseLong(server.command("HGET", HASH, "until"));
        assertThat(until).isEqualTo(Long.parseLong(stamp) / 1_000 + 30_000);
        assertThat(server.command("HGET", HASH, "queue")).matches("\\[\\[\"b\",1,\\d{13},\"wake:b\"]]");
    }

    @Test
    void aLockOfALaterModeIsRespected() {
        server.command("HSET", HASH, "mode", "shared", "owner", "readers", "until", "99999999999999");

        assertThat(acquire("a", 0)).startsWith("-");
    }

    @Test
    void eachCommandMayArriveTwice() {
        assertThat(acquire("a", 0)).startsWith("+").isEqualTo(acquire("a", 0));
        assertThat(release("a", 0)).isEqualTo("+");
        assertThat(acquire("b", 0)).startsWith("+");

        assertThat(release("a", 0)).isEqualTo("+");
        assertThat(extend("a")).isEqualTo("-");
        assertThat(server.command("HGET", HASH, "owner")).isEqualTo("b:1");
    }

    @Test
    void anAcquireThatArrivesAfterItsWithdrawalTakesNothing() {
        assertThat(release("a", 30_000)).isEqualTo("-");
        acquire("b", 0);
        release("b", 0);

        assertThat(acquire("a", 1_500)).startsWith("-");
        assertThat(isOwned() || isAwaited()).isFalse();
        assertThat(Long.parseLong(server.command("PTTL", HASH))).isBetween(20_000L, 35_000L);
    }

    @Test
    void waitersAreServedInOrderAndKeepTheirPlaceWhenTheyAskAgain() {
        acquire("a", 0);
        acquire("b", 60_000);
        acquire("c", 60_000);
        assertThat(acquire("b", 60_000)).endsWith(",7@a");
        release("a", 0);

        assertThat(acquire("newcomer", 0)).startsWith("-");
        assertThat(acquire("c", 60_000)).startsWith("-");
        assertThat(acquire("b", 60_000)).startsWith("+");
    }

    @Test
    void aDeadWaiterLosesItsPlace() {
        acquire("a", 0);
        acquire("dead", 50);
        release("a", 0);

        until(() -> acquire("b", 60_000).startsWith("+"));
        assertThat(isAwaited()).isFalse();
    }

    @Test
    void stampsRiseWhenTheClockStepsBack() {
        server.command("HSET", HASH, "stamp", "4000000000000000");

        assertThat(acquire("a", 0)).isEqualTo("+4000000000000001");
    }

    @Test
    void aReleasedKeyIsNotKeptForEver() {
        acquire("a", 0);
        release("a", 0);

        assertThat(Long.parseLong(server.command("PTTL", HASH))).isBetween(1L, 5_000L);
    }

    @Test
    void aLateAcquireDoesNotHideThatTheLockWasLost() {
        acquire("a", 0);
        server.command("DEL", HASH);
        run(Script.ACQUIRE, "a", "1", "30000", "7@a", "0", "wake:a");

        assertThat(extend("a")).isEqualTo("-");
        assertThat(release("a", 0)).isEqualTo("-");
        assertThat(isOwned()).isFalse();
    }

    @Test
    void twoCopiesOfASnapshotThatInheritOnePlaceDoNotShareTheLock() {
        acquire("a", 0);
        acquire("later", 60_000);
        release("a", 0);

        assertThat(run(Script.ACQUIRE, "copy1", "2", "30000", "7@a", "60000", "wake:a", "1"))
                .startsWith("+");
        assertThat(run(Script.ACQUIRE, "copy2", "2", "30000", "7@a", "60000", "wake:a", "1"))
                .startsWith("-");
    }

    @Test
    void anHeirEntersTheLineWhereAClaimLeftIt() {
        acquire("a", 0);
        acquire("first", 60_000);
        acquire("ended", 60_000);
        acquire("last", 60_000);

        assertThat(release("ended", 0)).isEqualTo("-2");
        run(Script.ACQUIRE, "heir", "2", "30000", "7@a", "60000", "wake:a", "2");

        assertThat(server.command("HGET", HASH, "queue"))
                .containsSubsequence("first", "heir", "last")
                .doesNotContain("ended");
    }

    @Test
    void onlyTheLatestHundredClaimsAreBarred() {
        for (int claim = 0; claim <= 100; claim++) {
            release("c" + claim, 30_000);
        }

        assertThat(server.command("HGET", HASH, "barred")).matches("\\[\\[\"c1\",1,\\d{13}].*\"c100\".*");
    }

    private String acquire(String instance, int placeMillis) {
        String reply = run(
                Script.ACQUIRE,
                instance,
                "1",
                "30000",
                "7@" + instance,
                "" + placeMillis,
                "wake:" + instance,
                "0",
                "0");
        if (Script.isYes(reply)) {
            stamps.put(instance, reply.substring(1));
        }
        return reply;
    }

    private String extend(String instance) {
        return run(Script.EXTEND, instance, "1", stamps.get(instance), "30000");
    }

    private String release(String instance, int barMillis) {
        return run(Script.RELEASE, instance, "1", stamps.getOrDefault(instance, "0"), "" + barMillis);
    }

    private String run(Script script, String... arguments) {
        return eval(script.source, arguments);
    }
}
