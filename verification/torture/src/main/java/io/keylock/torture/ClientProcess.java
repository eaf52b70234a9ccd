package io.keylock.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Outcome;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One life of a {@link Client}'s JVM. Signals go through its handle, which leaves its log readable to the end. */
final class ClientProcess {
    private final int number;
    private final Journal journal;
    private final Trace trace;
    private final Process process;
    private final Thread reader = new Thread(this::read, "torture-log-reader");

    /** When it began, last had a transfer acknowledged, or was last let go on. */
    private volatile long progressed = System.nanoTime();

    private volatile boolean transferred;
    private volatile boolean paused;
    volatile boolean resting;
    volatile boolean holding;
    private volatile boolean started;
    private volatile boolean closed;

    private ClientProcess(int number, Journal journal, Trace trace, Process process) {
        this.trace = trace;
        this.number = number;
        this.journal = journal;
        this.process = process;
    }

    static ClientProcess start(int number, Map<String, String> settings, Journal journal, Trace trace)
            throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx192m",
                "-Xms96m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+DisplayVMOutputToStderr",
                "-XX:-UsePerfData",
                "-Xlog:disable",
                "-Djava.util.logging.SimpleFormatter.format=%1$tT.%1$tL %4$s %5$s%6$s%n",
                "-Dnumber=" + number));
        // Class-data sharing halves the cost of a start. The script has one Boot client write the archive.
        String archive = System.getProperty("torture.archive");
        if (archive != null && !Boolean.getBoolean("torture.write-archive")) {
            command.add("-XX:SharedArchiveFile=" + archive);
        } else if (archive != null && Boolean.parseBoolean(settings.get("boot"))) {
            command.add("-XX:ArchiveClassesAtExit=" + archive);
        }
        settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Client.class.getName()));
        Process process = new ProcessBuilder(command)
                .redirectError(
                        trace.directory.resolve("client-" + number + ".log").toFile())
                .start();
        ClientProcess client = new ClientProcess(number, journal, trace, process);
        client.reader.setDaemon(true);
        client.reader.start();
        return client;
    }

    boolean isAlive() {
        return process.isAlive();
    }

    boolean hasStarted() {
        return started;
    }

    boolean hasProgressedWithin(Duration time) {
        return transferred && System.nanoTime() - progressed < time.toNanos();
    }

    boolean isStuckFor(Duration time) {
        return !paused && System.nanoTime() - progressed > time.toNanos();
    }

    @Override
    public String toString() {
        return "client " + number;
    }

    void tell(String command) throws IOException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    void pause(long millis) throws IOException, InterruptedException {
        paused = true;
        signal("STOP");
        try {
            Thread.sleep(millis);
        } finally {
            signal("CONT");
            progressed = System.nanoTime();
            paused = false;
        }
    }

    void kill() throws InterruptedException {
        if (process.isAlive()) {
            journal.killed.add(number);
            process.toHandle().destroyForcibly();
        }
        process.waitFor();
        reader.join();
    }

    void shutDown() throws InterruptedException {
        process.toHandle().destroy();
        boolean ended = process.waitFor(4 * Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        kill();
        if (!ended || !closed) {
            journal.leftBehind.add("client " + number + ": a shutdown that did not end in order");
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (!process.isAlive()
                || new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                                .start()
                                .waitFor()
                        != 0) {
            throw new IOException("Could not send " + name + " to client " + number);
        }
    }

    private void read() {
        try (BufferedReader log = process.inputReader(UTF_8)) {
            log.lines().forEach(this::note);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void note(String line) {
        started = true;
        trace.note(this + " " + line);
        String[] words = line.split(" ", 2);
        switch (words[0]) {
            case Client.REST -> resting = true;
            case Client.HOLD -> holding = true;
            case Client.TOTAL -> journal.groups.addTotal(Long.parseLong(words[1]));
            case Client.PERMIT -> {
                String[] times = words[1].split(" ", 2);
                journal.groups.addPermit(Long.parseLong(times[0]), Long.parseLong(times[1]));
            }
            case Client.CLOSED -> closed = true;
            case Client.LEFT -> journal.leftBehind.add("client " + number + ": " + words[1]);
            default -> {
                Outcome outcome = Outcome.valueOf(words[0]);
                String[] details = words[1].split(" ", 3);
                journal.add(Long.parseLong(details[0]), outcome);
                if (outcome == Outcome.ACKNOWLEDGED) {
                    journal.annotated.addAndGet(details[1].equals(Client.ANNOTATED) ? 1 : 0);
                    progressed = System.nanoTime();
                    transferred = true;
                }
            }
        }
    }
}
