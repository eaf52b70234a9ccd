package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockTimeoutException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Promise 7: the caller gets what the body gave, and a release never fails a call that committed. */
interface TheOutcomeIsTheTruth {

    @Test
    @SuppressWarnings("NullAway") // On JDK 17 it cannot see in a class file that the result may be null.
    default void returnsTheBodysResultEvenIfItIsNull(Stage stage) {
        Object result = new Object();
        Supplier<@Nullable Object> nothing = () -> null;

        assertSame(result, stage.locks().run(KEY, () -> result));
        assertNull(stage.locks().run(KEY, nothing));
    }

    @ThroughEveryEntryPoint
    default void whateverTheBodyThrowsComesOutAsItIs(EntryPoint entry, Stage stage) {
        List<Throwable> failures = List.of(
                new IllegalStateException(),
                new StackOverflowError(),
                new IOException("Checked, as Kotlin code may throw"),
                new InterruptedException(),
                new KeyLockTimeoutException("From another lock inside the body"));

        for (Throwable failure : failures) {
            Throwable thrown = assertThrows(Throwable.class, () -> entry.run(stage.locks(), KEY, () -> raise(failure)));

            assertSame(failure, thrown);
            assertEquals(List.of(), List.of(thrown.getSuppressed()));
            stage.assertFree(KEY);
        }
    }

    @Test
    default void aFailedBodyRunsOnceAndItsTransactionRollsBack(Stage stage) {
        Counter counter = stage.newCounter();
        AtomicInteger runs = new AtomicInteger();
        RuntimeException failure = new ArithmeticException();
        Runnable body = () -> {
            runs.incrementAndGet();
            counter.increment(stage.home());
            throw failure;
        };

        Throwable thrown = assertThrows(
                Throwable.class,
                () -> stage.locks().run(KEY, () -> stage.home().transactions().run(body)));

        assertSame(failure, thrown);
        assertEquals(1, runs.get());
        counter.assertIs(0);
    }

    @Test
    default void anInterruptAfterTheCommitDoesNotFailTheCall(Stage stage) {
        Counter counter = stage.newCounter();

        String result = stage.locks().run(KEY, () -> {
            stage.home().transactions().run(() -> counter.increment(stage.home()));
            Thread.currentThread().interrupt();
            return "committed";
        });

        assertTrue(Thread.interrupted(), "The release cleared the interrupt flag");
        assertEquals("committed", result);
        counter.assertIs(1);
    }

    @OnBothSides
    default void aTimeoutLeavesTheCallersTransactionFitToCommit(Side side, Stage stage) {
        Counter counter = stage.newCounter();
        Instance caller = stage.at(side);
        stage.hold(KEY);

        caller.transactions().run(() -> {
            counter.increment(caller);
            assertThrows(KeyLockTimeoutException.class, () -> caller.locks().acquire(KEY, BRIEFLY));
            counter.increment(caller);
        });

        counter.assertIs(2);
    }

    @SuppressWarnings("unchecked") // The erased cast is what lets a checked exception through.
    private static <E extends Throwable> void raise(Throwable failure) throws E {
        throw (E) failure;
    }
}
