package io.keylock.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/** A server as a child process with a temporary directory. Neither outlives the JVM. */
final class ChildProcess implements Host {

    /** Fills the server's directory and returns its command line. */
    interface Setup {
        List<String> prepare(Path directory, int port) throws IOException;
    }

    /**
     * Reads from the JVM the id of the process to end (an empty line for none) until the pipe closes. Unlike a shutdown
     * hook, this also cleans up after a JVM that was killed, and leaves the server up while other hooks still use it.
     */
    private static final String JANITOR = """
            trap '' INT TERM HUP
            pid=
            while read -r line; do pid=$line; done
            if [ -n "$pid" ]; then kill -s "$2" "$pid"; fi
            rm -rf "$1" || { sleep 1; rm -rf "$1"; }
            """;

    private final int port = Loopback.freePort();
    private final Path directory;
    private final Path log;
    private final String signal;
    private final Process janitor;
    private final List<String> command;
    private @Nullable Process server;

    ChildProcess(String name, Setup setup) {
        this(name, "KILL", setup);
    }

    /** The signal is the one that ends the server as a crash would. */
    ChildProcess(String name, String signal, Setup setup) {
        this.signal = signal;
        try {
            directory = Files.createTempDirectory("keylock-" + name);
            log = directory.resolve("output.log");
            janitor = new ProcessBuilder("sh", "-c", JANITOR, "keylock-janitor", directory.toString(), signal)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            command = setup.prepare(directory, port);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not prepare the files of " + name, e);
        }
    }

    Path directory() {
        return directory;
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public synchronized void start() {
        try {
            Process started = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            server = started;
            tellJanitor(Long.toString(started.pid()));
            // A process id is given out again, so the janitor must forget one that has ended.
            var unused = started.onExit().thenRun(() -> forget(started));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not start " + command.get(0), e);
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return server != null && server.isAlive();
    }

    @Override
    public String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void kill() {
        Process running;
        synchronized (this) {
            running = server;
        }
        if (running != null) {
            Program.run(List.of("sh", "-c", "kill -s \"$0\" \"$1\" || true", signal, Long.toString(running.pid())));
            running.onExit().join();
            forget(running);
        }
    }

    @Override
    public void close() {
        kill();
        janitor.destroyForcibly();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private synchronized void forget(Process ended) {
        if (ended.equals(server)) {
            server = null;
            tellJanitor("");
        }
    }

    private void tellJanitor(String line) {
        try {
            janitor.getOutputStream().write((line + "\n").getBytes(StandardCharsets.US_ASCII));
            janitor.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException("The process that cleans up after " + command.get(0) + " is gone", e);
        }
    }
}
