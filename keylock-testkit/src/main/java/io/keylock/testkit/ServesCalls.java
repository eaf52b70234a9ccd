package io.keylock.testkit;

import static io.keylock.testkit.Side.RIVAL_MANAGER;
import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.springframework.transaction.annotation.Propagation.REQUIRED;

import io.keylock.KeyLock;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Further tests for a {@link KeyLockContract} whose backend serves asynchronous calls. Implement it to run them. */
public interface ServesCalls {

    /** Cancelling the result does not stop the work. */
    @Test
    default void keysAreHeldUntilTheWorkHasEnded(Stage stage) {
        CompletableFuture<Integer> work = new CompletableFuture<>();
        CompletableFuture<Integer> call = holding(stage.locks(), LockSpec.ofAll(List.of(KEY, OTHER_KEY)), work);
        assertFalse(stage.locks().isAnyHeldByCurrentThread());
        call.cancel(true);
        stage.assertBusy(KEY);
        stage.assertBusy(OTHER_KEY);
        work.complete(1);
        stage.assertFree(KEY);
        stage.assertFree(OTHER_KEY);
    }

    /** However it fails. */
    @Test
    default void aFailureComesOutAsItIsAndFreesTheKey(Stage stage) {
        RuntimeException failure = new IllegalStateException();
        assertSame(failure, failureOf(stage.locks().callAsync(key(), lock -> {
            throw failure;
        })));
        assertSame(failure, failureOf(stage.locks().callAsync(key(), lock -> CompletableFuture.failedFuture(failure))));
        assertEquals(List.of(), stage.locks().heldKeys());
    }

    /** Each ends its work on another thread. */
    @Test
    default void callsAndThreadsExcludeEachOther(Stage stage) {
        AtomicInteger counter = new AtomicInteger();
        stage.race(4, (instance, number) -> {
            for (int i = 0; i < 20; i++) {
                if (number < 2) {
                    instance.locks().run(KEY, () -> counter.set(counter.get() + 1));
                } else {
                    resultOf(instance.locks().callAsync(key(), lock -> {
                        int seen = counter.get();
                        return supplyAsync(() -> counter.getAndSet(seen + 1));
                    }));
                }
            }
        });
        assertEquals(80, counter.get());
    }

    /** And one that goes on waiting is served. */
    @ParameterizedTest
    @EnumSource(Side.class)
    default void aWaitThatIsCancelledOrRunsOutLeavesNothing(Side side, Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        KeyLockManager locks = stage.locks(side);
        AtomicInteger runs = new AtomicInteger();
        CompletableFuture<Integer> cancelled = locks.callAsync(key(), lock -> completedFuture(runs.incrementAndGet()));
        Patience.pause(BRIEFLY);
        cancelled.cancel(true);
        for (Duration wait : List.of(Duration.ZERO, BRIEFLY)) {
            Throwable timeout = failureOf(locks.callAsync(key().waitAtMost(wait), lock -> completedFuture(0)));
            assertInstanceOf(KeyLockTimeoutException.class, timeout);
            assertTrue(timeout.toString().contains("plain futures"), timeout::toString);
        }
        CompletableFuture<Integer> patient = locks.callAsync(key(), lock -> completedFuture(7));
        holder.release();
        assertEquals(7, resultOf(patient));
        assertEquals(0, runs.get());
    }

    /** The cancellation races with the grant. */
    @Test
    default void aGrantThatComesLateIsGivenBack(Stage stage) {
        for (int i = 0; i < 30; i++) {
            stage.locks().callAsync(key(), lock -> completedFuture(1)).cancel(true);
        }
        stage.assertFree(KEY);
        Patience.until("the last call has left", () -> stage.locks().heldKeys().isEmpty());
    }

    /** Calls in the other modes too. */
    @Test
    default void readersOverlapAndPermitsAreCounted(Stage stage) {
        for (LockSpec spec : List.of(key().shared(), key().permits(2))) {
            CompletableFuture<Integer> work = new CompletableFuture<>();
            List<CompletableFuture<Integer>> calls =
                    List.of(holding(stage.locks(), spec, work), holding(stage.locks(RIVAL_MANAGER), spec, work));
            stage.assertBusy(KEY);
            assertEquals(spec.mode().isShared(), stage.canTake(RIVAL_MANAGER, spec, BRIEFLY));
            work.complete(1);
            calls.forEach(ServesCalls::resultOf);
        }
    }

    /** It keeps the key even if it outlives the outer call. */
    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is the result, on purpose.
    default void aCallWithinAnotherEntersItsKeyAgain(Stage stage) {
        KeyLockManager locks = stage.locks();
        CompletableFuture<Integer> work = new CompletableFuture<>();
        CompletableFuture<Integer> inner = resultOf(
                locks.callAsync(key(), outer -> completedFuture(locks.callAsync(key().within(outer), lock -> work))));
        stage.assertBusy(KEY);
        work.complete(5);
        assertEquals(5, resultOf(inner));

        assertInstanceOf(
                KeyLockDeadlockException.class,
                failureOf(
                        locks.callAsync(key().shared(), outer -> locks.callAsync(key().within(outer), lock -> work))));
    }

    /** Readers do too, since a call inside one may write. One that gives up leaves the line. */
    @Test
    default void callsWithinOneHolderTakeTurns(Stage stage) {
        KeyLockManager locks = stage.locks();
        CompletableFuture<KeyLock> outer = new CompletableFuture<>();
        CompletableFuture<Integer> end = new CompletableFuture<>();
        CompletableFuture<Integer> holder = locks.callAsync(key(), lock -> {
            outer.complete(lock);
            return end;
        });
        LockSpec nested = key().within(resultOf(outer));
        CompletableFuture<Integer> reading = new CompletableFuture<>();
        CompletableFuture<Integer> reader = holding(locks, nested.shared(), reading);

        assertInstanceOf(
                KeyLockTimeoutException.class,
                failureOf(locks.callAsync(nested.shared().waitAtMost(BRIEFLY), lock -> completedFuture(0))));
        assertInstanceOf(
                KeyLockTimeoutException.class,
                failureOf(locks.callAsync(nested.waitAtMost(BRIEFLY), lock -> completedFuture(0))));
        locks.callAsync(nested, lock -> end).cancel(true);
        CompletableFuture<Boolean> writer = locks.callAsync(nested, lock -> completedFuture(reading.isDone()));
        reading.complete(1);

        assertTrue(resultOf(writer));
        end.complete(1);
        resultOf(reader);
        resultOf(holder);
    }

    @Test
    default void readersWithinASharedHolderOverlap(Stage stage) {
        KeyLockManager locks = stage.locks();
        CompletableFuture<Integer> reading = new CompletableFuture<>();

        CompletableFuture<Integer> both = locks.callAsync(key().shared(), outer -> {
            LockSpec nested = key().shared().within(outer);
            return locks.callAsync(nested, lock -> reading)
                    .thenCombine(
                            locks.callAsync(nested, lock -> completedFuture(reading.complete(1))), (read, any) -> read);
        });

        assertEquals(1, (int) resultOf(both));
    }

    /** One of the two is the victim. */
    @Test
    default void aCycleOfCallsIsFound(Stage stage) {
        KeyLockManager locks = stage.locks();
        CompletableFuture<Integer> cross = new CompletableFuture<>();
        Gate inside = new Gate(2);
        List<CompletableFuture<Boolean>> failed = IntStream.range(0, 2)
                .mapToObj(i -> locks.callAsync(LockSpec.of("cycle:" + i), outer -> {
                            inside.open();
                            return cross.thenCompose(go -> locks.callAsync(
                                    LockSpec.of("cycle:" + (1 - i)).within(outer), lock -> cross));
                        })
                        .handle((value, failure) -> failure instanceof KeyLockDeadlockException))
                .toList();
        inside.pass();
        cross.complete(1);
        assertEquals(1, failed.stream().filter(ServesCalls::resultOf).count());
    }

    /** Its transaction would commit after the release. */
    @Test
    default void aCallInsideAThreadsTransactionIsRefused(Stage stage) {
        stage.home()
                .inTransaction(
                        REQUIRED,
                        status -> assertThrows(
                                IllegalStateException.class,
                                () -> stage.locks().callAsync(key(), lock -> completedFuture(1))));
    }

    /** Wherever they wait. */
    @ParameterizedTest
    @EnumSource(Side.class)
    default void closingEndsTheWaitOfCalls(Side side, Stage stage) {
        stage.hold(KEY);
        CompletableFuture<Integer> call = stage.locks(side).callAsync(key(), lock -> completedFuture(1));
        Patience.pause(BRIEFLY);
        stage.locks(side).close();
        assertInstanceOf(KeyLockUnavailableException.class, failureOf(call));
    }

    private static LockSpec key() {
        return LockSpec.of(KEY);
    }

    private static <T> CompletableFuture<T> holding(KeyLockManager locks, LockSpec spec, CompletableFuture<T> work) {
        Gate inside = new Gate();
        CompletableFuture<T> call = locks.callAsync(spec, lock -> {
            inside.open();
            return work;
        });
        inside.pass();
        return call;
    }

    private static <T> T resultOf(CompletableFuture<T> call) {
        Patience.until("the call has ended", call::isDone);
        return call.join();
    }

    private static Throwable failureOf(CompletableFuture<?> call) {
        return Objects.requireNonNull(
                assertThrows(CompletionException.class, () -> resultOf(call)).getCause());
    }
}
