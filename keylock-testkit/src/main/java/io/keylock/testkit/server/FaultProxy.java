package io.keylock.testkit.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A TCP proxy between two loopback ports that breaks the link on request. A fault applies to present and future
 * connections until {@link #heal()}.
 */
public final class FaultProxy implements AutoCloseable {

    private enum Loss {
        NOTHING,
        REPLIES,
        EVERYTHING
    }

    private final ServerSocket listener;
    private final int target;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final Supplier<Predicate<String>> recognisers;
    private final SynchronousQueue<Link> caught = new SynchronousQueue<>();
    private volatile Loss loss = Loss.NOTHING;
    private volatile Duration delay = Duration.ZERO;

    private FaultProxy(ServerSocket listener, int target, Supplier<Predicate<String>> recognisers) {
        this.recognisers = recognisers;
        this.listener = listener;
        this.target = target;
    }

    /** Starts a proxy, on a free port, to the given port of 127.0.0.1. */
    public static FaultProxy to(int port) {
        return to(port, () -> request -> true);
    }

    /**
     * Starts a proxy that knows which requests {@link #holdNext} is to catch.
     *
     * @param recognisers gives each connection a test, which sees all that its client sends, a character for each byte
     */
    public static FaultProxy to(int port, Supplier<Predicate<String>> recognisers) {
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("A port is between 1 and 65535, not " + port);
        }
        try {
            FaultProxy proxy = new FaultProxy(Loopback.listen(), port, recognisers);
            proxy.spawn(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not listen on " + Loopback.ADDRESS, e);
        }
    }

    /** The port that clients connect to. */
    public int port() {
        return listener.getLocalPort();
    }

    /** The ports from which the server sees the connections come, except those that are held or abandoned. */
    public List<Integer> portsAtServer() {
        return links.stream()
                .filter(link -> !link.held && !link.abandoned)
                .map(link -> link.server.getLocalPort())
                .toList();
    }

    /** Closes both sides of every present connection that is not abandoned. New ones are still taken. */
    public void dropConnections() {
        links.forEach(Link::drop);
    }

    /**
     * A vanished host: the present connections fall silent for good, and neither side learns that the other has closed.
     * New ones work.
     *
     * @return closes those connections, as a keep-alive would
     */
    public Runnable abandonConnections() {
        List<Link> present = List.copyOf(links);
        present.forEach(link -> link.abandoned = true);
        return () -> present.forEach(Link::close);
    }

    /**
     * Waits for a request, and holds it back with all that follows on its connection. The server's side stays open
     * meanwhile, whatever becomes of the client's.
     *
     * @param cutClient whether to close the client's side at once, so that it gives up
     * @return delivers the request; empty if none came in time
     */
    public Optional<Runnable> holdNext(Duration patience, boolean cutClient) throws InterruptedException {
        Link link = caught.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
        if (link == null) {
            return Optional.empty();
        }
        if (cutClient) {
            closeQuietly(link.client);
        }
        return Optional.of(link.delivery::release);
    }

    /** A dead link: bytes vanish in both directions, and neither side learns that the other has closed. */
    public void blackHole() {
        loss = Loss.EVERYTHING;
    }

    /** Requests reach the server, and its replies vanish. */
    public void dropReplies() {
        loss = Loss.REPLIES;
    }

    /** Holds back each piece of data for this long, in each direction: a round trip takes twice as much more. */
    public void delay(Duration delay) {
        if (delay.isNegative()) {
            throw new IllegalArgumentException("A delay cannot be negative: " + delay);
        }
        this.delay = delay;
    }

    /** Ends all faults. Bytes that vanished stay lost; a side whose peer has closed meanwhile is closed now. */
    public void heal() {
        loss = Loss.NOTHING;
        delay = Duration.ZERO;
        links.stream().filter(link -> link.ended).forEach(Link::drop);
    }

    /** Stops listening and closes every connection. */
    @Override
    public void close() {
        closeQuietly(listener);
        links.forEach(Link::close);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Link link = new Link(listener.accept());
                links.add(link);
                if (listener.isClosed()) {
                    link.close();
                } else {
                    spawn(link::open);
                }
            } catch (IOException e) {
                close();
            }
        }
    }

    private void spawn(Runnable work) {
        Thread thread = new Thread(work, "fault-proxy-" + port());
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException expected) {
            // The socket is released all the same.
        }
    }

    /** One client's connection, and the proxy's own to the server. */
    private final class Link {

        private final Socket client;
        private final Socket server = new Socket();
        private final Predicate<String> recogniser = recognisers.get();
        private final Semaphore delivery = new Semaphore(0);
        private volatile boolean held;
        private volatile boolean abandoned;
        private volatile boolean ended;

        Link(Socket client) {
            this.client = client;
        }

        void open() {
            try {
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                server.connect(Loopback.at(target));
            } catch (IOException e) {
                end();
                return;
            }
            spawn(() -> pump(server, client, true));
            pump(client, server, false);
        }

        private void pump(Socket from, Socket to, boolean replies) {
            byte[] buffer = new byte[16_384];
            try {
                int length;
                while ((length = from.getInputStream().read(buffer)) >= 0) {
                    Duration pause = delay;
                    if (!pause.isZero()) {
                        Thread.sleep(pause.toMillis(), pause.toNanosPart() % 1_000_000);
                    }
                    boolean recognised = !replies && recogniser.test(new String(buffer, 0, length, ISO_8859_1));
                    Loss now = abandoned ? Loss.EVERYTHING : loss;
                    if (now == Loss.NOTHING || (now == Loss.REPLIES && !replies)) {
                        if (recognised) {
                            awaitDeliveryIfCaught();
                        }
                        to.getOutputStream().write(buffer, 0, length);
                    }
                }
            } catch (IOException | InterruptedException expected) {
                // A reset ends the link as an orderly close does.
            }
            end();
        }

        private void awaitDeliveryIfCaught() throws InterruptedException {
            held = true;
            if (caught.offer(this)) {
                delivery.acquire();
            }
            held = false;
        }

        /** The flag is written before the fault is read, and heal() does the reverse, so one of the two closes. */
        private void end() {
            ended = true;
            if (loss != Loss.EVERYTHING) {
                drop();
            }
        }

        /** The pump of a held request finds the client's side closed afterwards, and closes the rest. */
        void drop() {
            if (abandoned) {
                return;
            }
            closeQuietly(client);
            if (!held) {
                close();
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            delivery.release();
            links.remove(this);
        }
    }
}
