package io.keylock.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
    private static final int END = -1;

    private final Socket client = new Socket();
    private ServerSocket listener;
    private FaultProxy proxy;
    private Socket server;

    @BeforeEach
    void connect() throws IOException {
        listener = Loopback.listen();
        proxy = FaultProxy.to(listener.getLocalPort());
        client.connect(Loopback.at(proxy.port()));
        server = listener.accept();
        assertPasses(client, server);
        assertPasses(server, client);
    }

    @AfterEach
    void disconnect() throws IOException {
        proxy.close();
        client.close();
        server.close();
        listener.close();
    }

    @Test
    void droppingClosesBothSides() throws IOException {
        proxy.dropConnections();

        assertThat(read(client)).isEqualTo(END);
        assertThat(read(server)).isEqualTo(END);
    }

    @Test
    void aBlackHoleHidesBytesAndTheClientsCloseUntilItHeals() throws IOException {
        proxy.blackHole();
        server.getOutputStream().write(1);
        client.getOutputStream().write(1);
        assertSilent(client);
        client.close();
        assertSilent(server);

        proxy.heal();

        assertThat(read(server)).isEqualTo(END);
    }

    @Test
    void droppingRepliesLetsRequestsPass() throws IOException {
        proxy.dropReplies();

        assertPasses(client, server);
        server.getOutputStream().write(1);
        assertSilent(client);
    }

    @Test
    void aDelayHoldsBackEachDirection() throws IOException {
        proxy.delay(Duration.ofMillis(50));
        long start = System.nanoTime();

        assertPasses(client, server);
        assertPasses(server, client);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(99));
    }

    @Test
    void anAbandonedConnectionStaysSilentThroughOtherFaults() throws IOException {
        Runnable end = proxy.abandonConnections();
        client.getOutputStream().write(1);
        client.close();
        proxy.dropConnections();
        proxy.heal();
        assertSilent(server);

        end.run();
        assertThat(read(server)).isEqualTo(END);
    }

    @Test
    void aHeldRequestArrivesAfterItsClientHasGone() throws Exception {
        FutureTask<Runnable> hold = new FutureTask<>(
                () -> proxy.holdNext(Duration.ofSeconds(30), true).orElseThrow());
        Thread holder = new Thread(hold);
        holder.start();
        await().until(() -> holder.getState() == Thread.State.TIMED_WAITING);
        client.getOutputStream().write(7);
        assertThat(read(client)).isEqualTo(END);
        proxy.dropConnections();
        assertSilent(server);

        hold.get().run();
        assertThat(read(server)).isEqualTo(7);
        assertThat(read(server)).isEqualTo(END);
    }

    private static void assertPasses(Socket from, Socket to) throws IOException {
        from.getOutputStream().write(42);
        assertThat(read(to)).isEqualTo(42);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(200);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
    }

    private static int read(Socket socket) throws IOException {
        socket.setSoTimeout(30_000);
        return socket.getInputStream().read();
    }
}
