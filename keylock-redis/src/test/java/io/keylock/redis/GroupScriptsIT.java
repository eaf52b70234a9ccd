package io.keylock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.redisson.client.codec.StringCodec;

/** The scripts for readers and permits. A claim whose id starts with "old" runs those of release 0.1.0. */
class GroupScriptsIT extends RedisScenario {
    private static final int WRITER = 0;
    private static final int READER = Integer.MAX_VALUE;

    private final Map<String, String> stamps = new HashMap<>();
    private final Map<String, Integer> numbers = new HashMap<>();

    @Test
    void storesFormatOne() {
        ask("a", READER);
        ask("old", WRITER);
        ask("b", 3);

        long until = Long.parseLong(stamps.get("a")) / 1_000 + 30_000;
        assertThat(server.command("HMGET", HASH, "mode", "owner", "until", "soonest", "members", "member:a")
                        .lines())
                .containsExactly(
                        "shared", "group", "" + until, "" + until, "1", until + "," + stamps.get("a") + ",7@a");
        assertThat(server.command("HGET", HASH, "queue"))
                .matches("\\[\\[\"old\",2,\\d{13},\"wake\"],\\[\"b\",3,\\d{13},\"wake\",3]]");
    }

    @Test
    void theLastReleaseWaitsForMembersAndKeepsItsTurn() {
        assertThat(ask("a", READER)).startsWith("+");
        assertThat(ask("b", 2)).startsWith("+");
        assertThat(ask("old", WRITER)).startsWith("-");
        assertThat(ask("c", READER)).startsWith("-");
        assertThat(release("oldStranger")).isEqualTo("-");
        assertThat(release("a")).isEqualTo("+");
        assertThat(ask("old", WRITER)).startsWith("-");
        assertThat(extend("b")).isEqualTo("+");
        assertThat(release("b")).isEqualTo("+");

        assertThat(ask("c", READER)).startsWith("-");
        assertThat(ask("old", WRITER)).startsWith("+");
        assertThat(ask("c", READER)).startsWith("-");
        assertThat(extend("old")).isEqualTo("+");
        assertThat(release("old")).isEqualTo("+");
        assertThat(ask("oldLate", WRITER)).startsWith("-");
        assertThat(ask("c", READER)).startsWith("+");
        assertThat(Stream.of("a", "b", "old", "c").map(stamps::get).toList())
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aShortLeaseDoesNotCutALongOneShort() {
        ask("long", READER);
        ask("dead", READER, 50);
        awaitEndOf("dead", 50);

        assertThat(ask("old", WRITER)).startsWith("-");
        assertThat(Long.parseLong(server.command("PTTL", HASH))).isGreaterThan(20_000);
        assertThat(extend("dead")).isEqualTo("-");
        assertThat(release("long")).isEqualTo("+");
        assertThat(ask("old", WRITER)).startsWith("+");
    }

    @Test
    void aGroupThatLostTheKeyToTheLastReleaseLeavesNoMember() {
        ask("dead", 1, 50);
        until(() -> ask("old", WRITER).startsWith("+"));

        assertThat(release("dead")).isEqualTo("-");
        assertThat(release("old")).isEqualTo("+");
        assertThat(ask("next", 1)).startsWith("+");
        assertThat(server.command("HKEYS", HASH)).doesNotContain("dead");
    }

    @Test
    void deadMembersPermitsComeBackWhileOthersHoldOn() {
        for (int i = 0; i < 200; i++) {
            assertThat(ask("live" + i, 201)).startsWith("+");
        }
        ask("dead", 201, 50);

        until(() -> ask("next", 201).startsWith("+"));
        assertThat(ask("oneTooMany", 201)).startsWith("-").endsWith("(permits, 201 holders)");
        assertThat(release("dead")).isEqualTo("-");
    }

    @Test
    void eachCommandMayArriveTwice() {
        assertThat(ask("a", 2)).startsWith("+").isEqualTo(ask("a", 2));
        assertThat(ask("b", 2)).startsWith("+");
        assertThat(release("a")).isEqualTo("+");
        assertThat(ask("c", 2)).startsWith("+");
        assertThat(release("b")).isEqualTo("+");

        assertThat(release("a")).isEqualTo("+");
        assertThat(extend("a")).isEqualTo("-");
        assertThat(server.command("HGET", HASH, "members")).isEqualTo("1");
    }

    @Test
    void aLateAcquireDoesNotHideALoss() {
        ask("a", READER);
        String first = stamps.get("a");
        server.command("DEL", HASH);
        ask("a", READER);
        stamps.put("a", first);

        assertThat(extend("a")).isEqualTo("-");
        assertThat(release("a")).isEqualTo("-");
        assertThat(isOwned()).isFalse();
    }

    @Test
    void aFreedPermitIsKeptForTheFirstInLine() {
        ask("a", 2);
        ask("b", 2);
        assertThat(ask("first", 2)).contains("7@a", " and process ", "7@b");
        assertThat(ask("greater", 5)).startsWith("-");
        release("a");

        assertThat(ask("newcomer", 2)).startsWith("-");
        assertThat(ask("first", 2)).startsWith("+");
        assertThat(ask("greater", 5)).startsWith("+");
    }

    @Test
    void readersAtTheHeadAreWokenTogetherAndOnce() throws Exception {
        BlockingQueue<String> woken = listen();
        ask("writer", WRITER);
        ask("a", READER);
        ask("b", READER);
        ask("old", WRITER);
        ask("c", READER);

        release("writer");
        assertThat(woken.poll(30, SECONDS)).isEqualTo("2 3 ");
        assertThat(ask("b", READER)).startsWith("+");
        assertThat(ask("a", READER)).startsWith("+");
        release("a");
        release("b");
        assertThat(woken.poll(30, SECONDS)).isEqualTo("4");
    }

    @Test
    void theReaderThatTheLastReleaseWakesWakesTheOthers() throws Exception {
        BlockingQueue<String> woken = listen();
        ask("old", WRITER);
        ask("a", READER);
        ask("b", READER);

        release("old");
        assertThat(woken.poll(30, SECONDS)).isEqualTo("2");
        ask("a", READER);
        assertThat(woken.poll(30, SECONDS)).isEqualTo("3 ");
    }

    @Test
    void aWriterThatGivesUpWakesTheReadersBehindIt() throws Exception {
        BlockingQueue<String> woken = listen();
        ask("a", READER);
        ask("writer", WRITER);
        ask("b", READER);

        release("writer");
        assertThat(woken.poll(30, SECONDS)).isEqualTo("3 ");
    }

    @Test
    void aFullServerKeepsItsMembersAndTakesNoMore() {
        ask("a", READER);
        server.command("CONFIG", "SET", "maxmemory", "1");

        assertThat(extend("a")).isEqualTo("+");
        assertThat(release("a")).isEqualTo("+");
        assertThat(eval(
                        "return pcall(function() " + Script.ACQUIRE.source + " end) and 'granted' or 'refused'",
                        "b",
                        "2",
                        "30000",
                        "7@b",
                        "0",
                        "wake",
                        "0",
                        "2"))
                .isEqualTo("refused");
    }

    private BlockingQueue<String> listen() {
        BlockingQueue<String> messages = new LinkedBlockingQueue<>();
        client(server.port())
                .getTopic("wake", StringCodec.INSTANCE)
                .addListener(String.class, (channel, text) -> messages.add(text));
        return messages;
    }

    private void awaitEndOf(String id, int leaseMillis) {
        long end = Long.parseLong(stamps.get(id)) / 1_000 + leaseMillis;
        until(() -> Long.parseLong(eval(Script.read("state.lua") + "return now", id, "0")) > end);
    }

    private String ask(String id, int capacity) {
        return ask(id, capacity, 30_000);
    }

    private String ask(String id, int capacity, int leaseMillis) {
        String reply = eval(
                source(id, Script.ACQUIRE),
                id,
                number(id),
                "" + leaseMillis,
                "7@" + id,
                "20000",
                "wake",
                "0",
                "" + capacity);
        if (Script.isYes(reply)) {
            stamps.put(id, reply.substring(1));
        }
        return reply;
    }

    private String extend(String id) {
        return eval(source(id, Script.EXTEND), id, number(id), stamps.get(id), "30000");
    }

    private String release(String id) {
        return eval(source(id, Script.RELEASE), id, number(id), stamps.getOrDefault(id, "0"), "0");
    }

    private String number(String id) {
        numbers.putIfAbsent(id, numbers.size() + 1);
        return numbers.get(id).toString();
    }

    private static String source(String id, Script script) {
        return id.startsWith("old")
                ? Script.read("/release-0.1.0/state.lua")
                        + Script.read("/release-0.1.0/" + script.name().toLowerCase(Locale.ROOT) + ".lua")
                : script.source;
    }
}
