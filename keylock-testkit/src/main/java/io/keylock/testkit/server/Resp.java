package io.keylock.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.StringJoiner;

/** Sends one command in Redis's protocol, so that what a test sees does not depend on the client under test. */
final class Resp {

    private static final int TIMEOUT_MILLIS = 30_000;

    private Resp() {}

    static String send(int port, String... words) {
        if (words.length == 0) {
            throw new IllegalArgumentException("A command needs at least one word");
        }
        try (Socket socket = new Socket()) {
            socket.connect(Loopback.at(port), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            OutputStream out = new BufferedOutputStream(socket.getOutputStream());
            out.write(("*" + words.length + "\r\n").getBytes(UTF_8));
            for (String word : words) {
                out.write(("$" + word.getBytes(UTF_8).length + "\r\n" + word + "\r\n").getBytes(UTF_8));
            }
            out.flush();
            return reply(new DataInputStream(new BufferedInputStream(socket.getInputStream())));
        } catch (IOException e) {
            throw new UncheckedIOException("Redis on port " + port + " did not answer " + words[0], e);
        }
    }

    private static String reply(DataInputStream in) throws IOException {
        byte type = in.readByte();
        String line = line(in);
        return switch (type) {
            case '-' -> throw new IllegalStateException("Redis answered: " + line);
            case '$' -> bulk(in, Integer.parseInt(line));
            case '*' -> array(in, Integer.parseInt(line));
            default -> line;
        };
    }

    private static String bulk(DataInputStream in, int length) throws IOException {
        if (length < 0) {
            return "";
        }
        byte[] text = new byte[length + 2];
        in.readFully(text);
        return new String(text, 0, length, UTF_8);
    }

    private static String array(DataInputStream in, int length) throws IOException {
        StringJoiner lines = new StringJoiner("\n");
        for (int i = 0; i < length; i++) {
            lines.add(reply(in));
        }
        return lines.toString();
    }

    private static String line(DataInputStream in) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (byte b = in.readByte(); b != '\r'; b = in.readByte()) {
            line.write(b);
        }
        in.readByte();
        return line.toString(UTF_8);
    }
}
