package io.keylock.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua scripts. Each touches one key, may run twice without harm, and answers with text that starts with + or -. */
enum Script {
    ACQUIRE("acquire-alone.lua", "lists.lua", "group.lua", "acquire.lua"),
    EXTEND("lists.lua", "group.lua", "extend.lua"),
    RELEASE("release-alone.lua", "lists.lua", "group.lua", "release.lua"),
    READ_INTERVAL("read-interval.lua"),
    ADVANCE_INTERVAL("advance-interval.lua");

    final String source;

    Script(String... files) {
        source = read("state.lua") + Stream.of(files).map(Script::read).collect(Collectors.joining());
    }

    static boolean isYes(String reply) {
        return reply.startsWith("+");
    }

    static String read(String file) {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
