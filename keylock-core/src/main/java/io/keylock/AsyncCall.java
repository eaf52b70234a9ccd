package io.keylock;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keylock.local.Token;
import io.keylock.spi.CallKeys;
import io.keylock.spi.LockRequest;
import io.keylock.spi.TransactionScope.Guard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code callAsync}: takes its keys in order, starts the body, and gives them back when its stage has completed.
 *
 * <p>Until the body starts it moves in steps, each of which looks at everything anew. Any event only asks for a step, and a
 * counter sees that steps never overlap and that none is lost. A key that is handed over wakes its next holder on another
 * thread, so a queue of calls whose work is finished at once does not grow the stack.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class AsyncCall<T extends @Nullable Object> implements Token, LockRequest.Call, KeyLock, CallKeys {
    private final Thread origin = Thread.currentThread();
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final AtomicInteger stepsWanted = new AtomicInteger();
    private final Lock backend = new ReentrantLock();
    private final Engine engine;
    private final EarlierReadsCheck earlierReads;
    private final KeyRequest request;
    private final @Nullable AsyncCall<?> outer;
    private final Function<KeyLock, ? extends CompletionStage<T>> body;

    /** It does not change once the body has started. */
    private final Map<String, AsyncHold> held = new HashMap<>(2);

    /** For those of its keys that it has entered again. */
    private final Map<String, NestedTurn> turns = new HashMap<>(0);

    private @Nullable AsyncHold wanted;
    private @Nullable CompletableFuture<Boolean> timer;
    private long timerDue;
    private long turnAskedAt;
    private volatile boolean hasAKey;
    private volatile boolean waitIsOver;

    AsyncCall(
            Engine engine,
            EarlierReadsCheck earlierReads,
            KeyRequest request,
            Function<KeyLock, ? extends CompletionStage<T>> body) {
        KeyLock around = request.spec().outer();
        if (around != null && !(around instanceof AsyncCall<?>)) {
            throw new IllegalArgumentException("within takes the KeyLock that callAsync gave to its body.");
        }
        this.engine = engine;
        this.earlierReads = earlierReads;
        this.request = request;
        this.outer = (AsyncCall<?>) around;
        this.body = body;
    }

    /** With free keys in memory, the body may start on the caller's thread. */
    CompletableFuture<T> start(boolean onThisThread) {
        if (onThisThread) {
            resume();
        } else {
            wake();
        }
        if (!waitIsOver) {
            result.whenComplete((value, failure) -> wake());
        }
        return result;
    }

    @Override
    public Thread origin() {
        return origin;
    }

    @Override
    public @Nullable AsyncCall<?> outer() {
        return outer;
    }

    @Override
    public boolean hasAKey() {
        return hasAKey || (outer != null && outer.hasAKey());
    }

    @Override
    public void wake() {
        if (!waitIsOver && stepsWanted.getAndIncrement() == 0) {
            engine.callThreads().steps.execute(this::takeSteps);
        }
    }

    @Override
    public void ensureHeld() {
        held.values().forEach(AsyncHold::confirm);
    }

    @Override
    public OptionalLong fencingToken(String key) {
        AsyncHold hold = held.get(key);
        return hold == null ? OptionalLong.empty() : hold.grant.fencingToken();
    }

    @Override
    public List<Guard> guards() {
        return held.values().stream()
                .flatMap(hold -> Stream.ofNullable(hold.guard))
                .toList();
    }

    @Override
    public @Nullable Supplier<RuntimeException> refusalOfOlderSnapshot(String key) {
        return earlierReads.ofCall(request.spec(), key);
    }

    @Override
    public void close() {
        throw new IllegalStateException("The keys of callAsync are given back when its body's stage completes.");
    }

    private void resume() {
        if (stepsWanted.getAndIncrement() == 0) {
            takeSteps();
        }
    }

    private void takeSteps() {
        for (int seen = 1; seen > 0 && !waitIsOver; seen = stepsWanted.addAndGet(-seen)) {
            step();
        }
    }

    private void step() {
        try {
            if (!takeKeys()) {
                setTimer(wanted == null ? Math.max(1, request.deadline().remainingNanos()) : wanted.nanosToNextPoll());
                return;
            }
        } catch (Throwable refusal) {
            endWait();
            finish(null, refusal, false);
            return;
        }
        endWait();
        if (result.isDone()) {
            finish(null, null, false);
            return;
        }
        try {
            requireNonNull(body.apply(this), "The body of callAsync returned null in place of a stage")
                    .whenComplete((value, failure) -> finish(value, failure, true));
        } catch (Throwable failure) {
            finish(null, failure, true);
        }
    }

    private boolean takeKeys() {
        List<String> keys = request.spec().keys();
        while (held.isEmpty() || hasTurnAt(keys.get(held.size() - 1))) {
            if (held.size() == keys.size()) {
                return true;
            }
            String key = keys.get(held.size());
            AsyncHold hold = wanted == null ? enterAgain(key) : null;
            if (hold == null) {
                hold = wanted != null ? wanted : new AsyncHold(engine, this, key, request, backend, this::resume);
                wanted = hold;
                if (!hold.poll(result.isDone())) {
                    return false;
                }
                wanted = null;
            }
            held.put(key, hold);
            hasAKey = true;
            if (hold.grant.isLost()) {
                hold.confirm();
            }
        }
        return false;
    }

    /** Throws if the wait is over without it. */
    private boolean hasTurnAt(String key) {
        NestedTurn turn = turns.get(key);
        if (turn == null || turn.hasBegun()) {
            return true;
        }
        if (result.isDone()) {
            throw new CancellationException();
        }
        if (request.deadline().remainingNanos() > 0) {
            return false;
        }
        KeyLockTimeoutException timeout = engine.failures.noTurn(key, request.deadline());
        ReportedRequest report = engine.reportOf(requireNonNull(held.get(key)).hold);
        if (report != null) {
            report.failedSince(turnAskedAt, timeout);
        }
        throw timeout;
    }

    private @Nullable AsyncHold enterAgain(String key) {
        for (AsyncCall<?> each = outer; each != null; each = each.outer) {
            AsyncHold hold = each.engine == engine && each.hasAKey ? each.held.get(key) : null;
            if (hold != null) {
                engine.requireCovered(hold.hold, request.spec().mode());
                if (hold.isShared()) {
                    // Nothing inside it can write, so there are no turns.
                    return hold.enterAgain() ? hold : null;
                }
                NestedTurn turn = each.turns.getOrDefault(key, hold.outermost).enter(this::wake);
                if (turn == null) {
                    continue;
                }
                if (!hold.enterAgain()) {
                    turn.leave();
                    return null;
                }
                turns.put(key, turn);
                turnAskedAt = System.nanoTime();
                return hold;
            }
        }
        return null;
    }

    private void setTimer(long nanos) {
        long due = System.nanoTime() + nanos;
        boolean early = timer != null && !timer.isDone() && timerDue - due < 1_000_000;
        if (nanos > 0 && !early) {
            stopTimer();
            timerDue = due;
            timer = new CompletableFuture<Boolean>().completeOnTimeout(true, nanos, NANOSECONDS);
            timer.thenAccept(rang -> {
                if (rang) {
                    wake();
                }
            });
        }
    }

    private void stopTimer() {
        if (timer != null) {
            timer.complete(false);
        }
    }

    private void endWait() {
        waitIsOver = true;
        stopTimer();
    }

    private void finish(@Nullable T value, @Nullable Throwable failure, boolean bodyRan) {
        hasAKey = false;
        turns.values().forEach(NestedTurn::leave);
        List<AsyncHold> all = new ArrayList<>(held.values());
        if (wanted != null) {
            all.add(wanted);
        }
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (all.stream().anyMatch(AsyncHold::involvesBackend)) {
            engine.callThreads().releases.execute(() -> releaseAndComplete(all, value, cause, bodyRan));
        } else {
            releaseAndComplete(all, value, cause, bodyRan);
        }
    }

    @SuppressWarnings("NullAway") // The value is the stage's own, unless there is a failure or the result is done.
    private void releaseAndComplete(
            List<AsyncHold> all, @Nullable T value, @Nullable Throwable failure, boolean bodyRan) {
        Throwable first = failure;
        for (AsyncHold hold : all) {
            try {
                hold.release(bodyRan);
            } catch (Throwable trouble) {
                if (first == null) {
                    first = trouble;
                } else {
                    first.addSuppressed(trouble);
                }
            }
        }
        if (first == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(first);
        }
    }
}
