package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.fail;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Work on a thread of its own, whose result or failure comes back to the test. */
final class Task<T> {
    private final FutureTask<T> outcome;
    private final Thread thread;

    Task(String name, Supplier<T> work) {
        outcome = new FutureTask<>(work::get);
        thread = new Thread(outcome, name);
        thread.setDaemon(true);
        thread.start();
    }

    Thread thread() {
        return thread;
    }

    boolean isParked() {
        return thread.getState() == Thread.State.TIMED_WAITING;
    }

    boolean isDone() {
        return outcome.isDone();
    }

    T result() {
        try {
            return outcome.get(Patience.LIMIT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw new AssertionError(thread.getName() + " failed: " + e.getCause(), e.getCause());
        } catch (TimeoutException e) {
            throw stuck();
        } catch (InterruptedException e) {
            throw Patience.interrupted(e);
        }
    }

    /** Waits for the work to end, and fails if it did. */
    void join() {
        assertNotNull(result());
    }

    /** Gives the work some time, in which it may or may not end. */
    void allow(Duration time) {
        try {
            thread.join(time.toMillis());
        } catch (InterruptedException e) {
            throw Patience.interrupted(e);
        }
    }

    void assertRunning() {
        if (isDone()) {
            fail(thread.getName() + " should still be waiting, but returned " + result());
        }
    }

    /** Ends the thread if a failed test left it waiting, and reports a failure that the test did not look at. */
    void stop() {
        thread.interrupt();
        allow(Patience.LIMIT);
        join();
    }

    private AssertionError stuck() {
        AssertionError stuck = new AssertionError(thread.getName() + " did not finish; this is its stack");
        stuck.setStackTrace(thread.getStackTrace());
        return stuck;
    }
}
