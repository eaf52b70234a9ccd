package io.keylock.testkit.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** The only address that test servers listen on. */
final class Loopback {

    static final String ADDRESS = "127.0.0.1";

    private Loopback() {}

    @SuppressWarnings("AddressSelection") // A literal has one address.
    static InetSocketAddress at(int port) {
        return new InetSocketAddress(ADDRESS, port);
    }

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 512, at(0).getAddress());
    }

    static int freePort() {
        try (ServerSocket socket = listen()) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException("No free port on " + ADDRESS, e);
        }
    }
}
