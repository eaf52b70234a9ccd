package io.keylock.jdbc.dialect;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that watch over connections. They end as soon as they have no work. */
public final class Daemons {
    private static final long IDLE_MILLIS = 50;
    private static final ThreadPoolExecutor WORKERS = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            IDLE_MILLIS,
            TimeUnit.MILLISECONDS,
            new SynchronousQueue<>(),
            work -> daemon("keylock-sql-worker", work));

    private Daemons() {}

    /** Runs the work on a thread of its own, so that it delays nothing else if it blocks. */
    public static void run(Runnable work) {
        WORKERS.execute(work);
    }

    /** Starts a thread that ends with the work. */
    static Thread start(String name, Runnable work) {
        Thread thread = daemon(name, work);
        thread.start();
        return thread;
    }

    private static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(null, work, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Daemons.class.getClassLoader());
        return thread;
    }
}
