package io.keylock.testkit.server;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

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
    private volatile Loss loss = Loss.NOTHING;
    private volatile Duration delay = Duration.ZERO;

    private FaultProxy(ServerSocket listener, int target) {
        this.listener = listener;
        this.target = target;
    }

    /** Starts a proxy, on a free port, to the given port of 127.0.0.1. */
    public static FaultProxy to(int port) {
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("A port is between 1 and 65535, not " + port);
        }
        try {
            FaultProxy proxy = new FaultProxy(Loopback.listen(), port);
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

    /** Closes both sides of every present connection. New ones are still taken. */
    public void dropConnections() {
        links.forEach(Link::close);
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
        links.stream().filter(link -> link.ended).forEach(Link::close);
    }

    /** Stops listening and closes every connection. */
    @Override
    public void close() {
        closeQuietly(listener);
        dropConnections();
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
                    Loss now = loss;
                    if (now == Loss.NOTHING || (now == Loss.REPLIES && !replies)) {
                        to.getOutputStream().write(buffer, 0, length);
                    }
                }
            } catch (IOException | InterruptedException expected) {
                // A reset ends the link as an orderly close does.
            }
            end();
        }

        /** The flag is written before the fault is read, and heal() does the reverse, so one of the two closes. */
        private void end() {
            ended = true;
            if (loss != Loss.EVERYTHING) {
                close();
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            links.remove(this);
        }
    }
}
