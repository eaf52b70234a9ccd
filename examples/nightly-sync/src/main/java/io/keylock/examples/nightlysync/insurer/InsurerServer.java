package io.keylock.examples.nightlysync.insurer;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Plays the outside API on loopback: {@code GET /contracts/{scheduleId}}, answered after a pause. */
@Component
public class InsurerServer implements AutoCloseable {
    private static final String PATH = "/contracts/";

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong revision = new AtomicLong();
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicInteger peakCalls = new AtomicInteger();
    private final ObjectMapper json;
    private final Duration latency;
    private final HttpServer server;

    InsurerServer(ObjectMapper json, @Value("${insurer.latency:20ms}") Duration latency) throws IOException {
        this.json = json;
        this.latency = latency;
        // Otherwise each body waits 40 ms behind its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 128);
        server.createContext(PATH, this::answer);
        server.setExecutor(threads);
        server.start();
    }

    URI contractsOf(long scheduleId) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + PATH + scheduleId);
    }

    /** The calls that wait for their answer now. */
    public int calls() {
        return calls.get();
    }

    /** The most calls at once since this was last asked. */
    public int takePeakCalls() {
        return peakCalls.getAndSet(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            long scheduleId = Long.parseLong(exchange.getRequestURI().getPath().substring(PATH.length()));
            pause();
            byte[] body = json.writeValueAsBytes(new Snapshot(
                    revision.incrementAndGet(), MadeUpContracts.of(scheduleId).all()));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private void pause() {
        peakCalls.accumulateAndGet(calls.incrementAndGet(), Math::max);
        try {
            Thread.sleep(latency.toMillis());
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            calls.decrementAndGet();
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
