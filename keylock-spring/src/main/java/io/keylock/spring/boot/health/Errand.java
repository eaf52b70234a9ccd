package io.keylock.spring.boot.health;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A question to a server, on a thread of its own. Callers share the one that is under way, so threads never pile up. */
final class Errand {
    /** From then on it is interrupted, so that one lost answer does not outlast the outage. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Callable<?> question;
    private @Nullable Trip last;

    private record Trip(Thread thread, long since, CompletableFuture<Boolean> answer) {}

    Errand(Callable<?> question) {
        this.question = question;
    }

    synchronized CompletableFuture<Boolean> send() {
        if (last == null || last.answer().isDone()) {
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            Thread thread = new Thread(null, () -> ask(answer), "keylock-health", 0, false);
            thread.setDaemon(true);
            thread.start();
            last = new Trip(thread, System.nanoTime(), answer);
        } else if (System.nanoTime() - last.since() > PATIENCE_NANOS) {
            last.thread().interrupt();
        }
        return last.answer();
    }

    private void ask(CompletableFuture<Boolean> answer) {
        try {
            question.call();
            answer.complete(true);
        } catch (Throwable failure) {
            answer.completeExceptionally(failure);
        }
    }
}
