package io.keylock.jdbc.session;

import io.keylock.jdbc.dialect.Daemons;
import io.keylock.jdbc.dialect.Silence;
import io.keylock.jdbc.pinning.PinnedConnection;
import io.keylock.spi.LockRequest;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * One stay in the server's queue for a lock. A driver does not answer an interrupt, so the statement runs on another thread,
 * and the caller cancels it when it has to leave early.
 */
final class ServerWait {
    /** A dead link shows only when a stay is overdue, and each new stay begins at the back of the queue. */
    static final long LONGEST_MILLIS = 30_000;

    private static final Duration LOOK_UP = Duration.ofMillis(100);
    private static final long CANCEL_NANOS = 3_000_000_000L;
    private static final long PAUSE_NANOS = 20_000_000;

    private ServerWait() {}

    static Answer run(
            LockRequest request, PinnedConnection pin, LockSql.Statements lock, long millis, BooleanSupplier mustLeave)
            throws SQLException {
        long pastDue = Math.min(
                Silence.LONGEST_MILLIS,
                Math.max(0, request.remaining().toMillis() - millis) + Silence.PAST_DEADLINE_MILLIS);
        Exchange exchange = new Exchange(pin, (int) (millis + pastDue));
        if (millis <= WaitingRoom.LONGEST_SITTING_MILLIS) {
            return lock.take(exchange, millis);
        }
        long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        Thread caller = Thread.currentThread();
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        Daemons.run(() -> {
            try {
                answer.complete(lock.take(exchange, millis));
            } catch (SQLException | RuntimeException | Error failure) {
                answer.completeExceptionally(failure);
            }
            LockSupport.unpark(caller);
        });
        while (!answer.isDone() && request.mayWait() && !mustLeave.getAsBoolean()) {
            if (System.nanoTime() - due > 0) {
                request.reportSilence();
            }
            request.pause(LOOK_UP);
        }
        if (!answer.isDone()) {
            if (due - System.nanoTime() > LOOK_UP.toNanos()) {
                cancel(exchange, answer, pin);
            } else {
                request.reportSilence();
            }
        }
        try {
            return answer.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof SQLException cause ? cause : new SQLException(failure.getCause());
        }
    }

    /** Waits for the cancelling too, which must not hit the connection's next statement. */
    private static void cancel(Exchange exchange, CompletableFuture<Answer> answer, PinnedConnection pin)
            throws SQLException {
        long end = System.nanoTime() + CANCEL_NANOS;
        CompletableFuture<Boolean> cancelled = CompletableFuture.supplyAsync(
                () -> {
                    for (long pause = PAUSE_NANOS; !answer.isDone() && end - System.nanoTime() > 0; pause *= 2) {
                        exchange.cancel();
                        answer.handle((result, failure) -> true)
                                .completeOnTimeout(false, pause, TimeUnit.NANOSECONDS)
                                .join();
                    }
                    return answer.isDone();
                },
                Daemons::run);
        if (!cancelled
                .completeOnTimeout(false, CANCEL_NANOS, TimeUnit.NANOSECONDS)
                .join()) {
            pin.discard();
            throw new SQLException("The server did not end a wait that was cancelled", "08S01");
        }
    }
}
