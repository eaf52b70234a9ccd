package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.FOR_EVER;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.HeldKey;
import io.keylock.KeyLockDeadlockException;
import io.keylock.KeyLockInterruptedException;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.springframework.transaction.annotation.Propagation;

/** Promise 10: an error is enough to act on without a debugger. */
interface ErrorsExplainThemselves {

    @OnBothSides
    default void aTimeoutNamesTheKeyTheTimeWaitedAndTheSetting(Side side, Stage stage) {
        String key = "order:주문 🔒 %s {0}";
        stage.useWaitTimeout(BRIEFLY);
        stage.hold(key);

        String message =
                messageOf(KeyLockTimeoutException.class, () -> EntryPoint.RUN.runRefused(stage.locks(side), key));

        assertMentions(message, key, "wait-timeout");
        assertMatches(message, "\\b(\\d{3,} ms|\\d+(\\.\\d+)? s)\\b");
    }

    @Test
    default void aTimeoutNamesTheHolderAndCountsTheOtherWaiters(Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        List<Task<Boolean>> waiters = Stream.generate(() -> stage.startWaiter(Side.SAME_MANAGER, KEY))
                .limit(7)
                .toList();

        String message =
                messageOf(KeyLockTimeoutException.class, () -> stage.locks().acquire(KEY, BRIEFLY));

        holder.release();
        waiters.forEach(Task::join);
        assertMentions(message, holder.task().thread().getName());
        assertMatches(message, "\\b7 (\\w+ ){0,3}wait");
    }

    @OnBothSides
    default void aKeyCannotForgeALogLine(Side side, Stage stage) {
        String key = "order:first\r\nsecond\0\u001b[2J\u0085\u2028last";
        KeyLockManager locks = stage.locks(side);
        stage.hold(key);

        List<String> texts = new ArrayList<>();
        texts.add(stage.locks().heldKeys().toString());
        texts.add(messageOf(KeyLockTimeoutException.class, () -> locks.acquire(key, Duration.ZERO)));
        texts.add(messageOf(IllegalStateException.class, () -> locks.ensureHeld(key)));
        Thread.currentThread().interrupt();
        texts.add(messageOf(KeyLockInterruptedException.class, () -> locks.acquire(key, BRIEFLY)));
        assertTrue(Thread.interrupted());
        locks.close();
        texts.add(messageOf(KeyLockUnavailableException.class, () -> locks.acquire(key, BRIEFLY)));

        for (String text : texts) {
            assertMatches(text, "order:first\\\\.+second\\\\.+last");
            assertTrue(text.chars().noneMatch(c -> Character.isISOControl(c) || c == 0x2028), text);
        }
    }

    @Test
    default void aDeadlockNamesTheKeysOfTheCycleAndTheOtherThread(Stage stage) {
        List<String> keys = List.of(KEY, OTHER_KEY);
        Gate bothHoldOne = new Gate(2);
        List<Task<Optional<String>>> members = IntStream.range(0, 2)
                .mapToObj(i -> stage.start(
                        "member",
                        () -> stage.locks().run(keys.get(i), () -> {
                            bothHoldOne.meet();
                            return deadlockMessage(stage.locks(), keys.get(1 - i));
                        })))
                .toList();

        int told = members.get(0).result().isPresent() ? 0 : 1;
        members.forEach(Task::join);

        assertMentions(
                members.get(told).result().orElseThrow(),
                KEY,
                OTHER_KEY,
                members.get(1 - told).thread().getName());
    }

    @Test
    default void aRefusedNewTransactionIsToldTheKeyAndTheCause(Stage stage) {
        stage.home().transactions().run(() -> {
            stage.locks().run(KEY, () -> {});
            stage.home()
                    .inTransaction(
                            Propagation.REQUIRES_NEW,
                            inner -> assertMentions(
                                    deadlockMessage(stage.locks(), KEY).orElseThrow(), KEY, "REQUIRES_NEW"));
        });
    }

    @Test
    default void heldKeysShowsTheHolderTheAgeAndTheWaiters(Stage stage) {
        Stage.Holder holder = stage.hold(KEY);
        Task<Boolean> waiter = stage.startWaiter(Side.SAME_MANAGER, KEY);
        Patience.until(
                "the key has aged", () -> stage.locks().heldKeys().get(0).age().toMillis() >= 200);

        List<HeldKey> held = stage.locks().run(OTHER_KEY, () -> stage.locks().heldKeys());

        holder.release();
        waiter.join();
        assertEquals(List.of(KEY, OTHER_KEY), held.stream().map(HeldKey::key).toList(), "The oldest first");
        assertEquals(
                List.of(holder.task().thread(), Thread.currentThread()),
                held.stream().map(HeldKey::holder).toList());
        assertEquals(List.of(1, 0), held.stream().map(HeldKey::waiters).toList());
    }

    private static Optional<String> deadlockMessage(KeyLockManager locks, String key) {
        try {
            locks.acquire(key, FOR_EVER).close();
            return Optional.empty();
        } catch (KeyLockDeadlockException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    private static String messageOf(Class<? extends RuntimeException> type, Executable call) {
        return String.valueOf(assertThrows(type, call).getMessage());
    }

    private static void assertMentions(String message, String... parts) {
        for (String part : parts) {
            assertTrue(message.contains(part), () -> "No '" + part + "' in: " + message);
        }
    }

    private static void assertMatches(String message, String pattern) {
        assertTrue(Pattern.compile(pattern).matcher(message).find(), () -> "No /" + pattern + "/ in: " + message);
    }
}
