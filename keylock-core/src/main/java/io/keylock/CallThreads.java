package io.keylock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads of one manager's asynchronous calls. Their number is fixed, and they end when idle. A backend blocks, so each
 * kind of request has threads of its own: a free key never waits behind busy ones, nor a release behind either.
 */
final class CallThreads {
    private static final long IDLE_MILLIS = 500;
    private static final long ROUND_NANOS = 100_000_000;
    private static final long SHORTEST_TURN_NANOS = 2_000_000;
    private static final int WAITING_THREADS = 8;

    /** For calls that were woken, and the start of their work. */
    final ThreadPoolExecutor steps =
            pool("step", Math.max(2, Runtime.getRuntime().availableProcessors()));

    final ThreadPoolExecutor firstAsks = pool("ask", 16);
    final ThreadPoolExecutor releases = pool("release", 16);

    /** For keys that other instances hold. With more of those than threads, they take turns. */
    final ThreadPoolExecutor waits = pool("wait", WAITING_THREADS);

    /** Those that want a turn and have none yet. */
    final AtomicInteger inLine = new AtomicInteger();

    /** How long one may wait at the backend while others are in line. */
    long turnNanos() {
        return Math.max(SHORTEST_TURN_NANOS, ROUND_NANOS * WAITING_THREADS / (inLine.get() + WAITING_THREADS));
    }

    private static ThreadPoolExecutor pool(String job, int size) {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(size, size, IDLE_MILLIS, MILLISECONDS, new LinkedTransferQueue<>(), work -> {
                    Thread thread = new Thread(null, work, "keylock-async-" + job, 0, false);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
