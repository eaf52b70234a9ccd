package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static io.keylock.testkit.Stage.THIRD_KEY;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import io.keylock.KeyLockUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Promises 4, 7 and 10 where the backend, not this JVM, stands in the way. */
interface TheBackendMayFail {

    @Test
    default void anUnreachableBackendIsNeitherBusyNorAWayIn(Stage stage) {
        stage.useWaitTimeout(Duration.ofSeconds(1));
        KeyLockManager locks = stage.locks();
        Map<String, Executable> calls = Map.of(
                KEY, () -> EntryPoint.RUN.runRefused(locks, KEY),
                OTHER_KEY, () -> locks.tryAcquire(OTHER_KEY, Duration.ZERO),
                THIRD_KEY, () -> locks.acquireAll(List.of(THIRD_KEY), BRIEFLY));

        // All at once, since each may have to sit out a client's timeout.
        stage.faults()
                .whileCutOff(() -> calls.entrySet().stream()
                        .map(call -> stage.start("caller", () -> assertUnavailable(call.getKey(), call.getValue())))
                        .toList()
                        .forEach(Task::join));

        calls.keySet().forEach(stage::assertFree);
    }

    @Test
    default void callersQueuedBehindOneThatCannotReachTheBackendAreNotToldThatTheKeyIsBusy(Stage stage) {
        // Long enough for a backend to notice silence, and over well before the first caller's wait.
        Duration wait = Duration.ofMillis(500);
        stage.useWaitTimeout(wait);
        KeyLockManager locks = stage.locks();
        List<Executable> queued = List.of(
                () -> EntryPoint.RUN.runRefused(locks, KEY),
                () -> locks.tryAcquire(KEY, wait),
                () -> locks.acquireAll(List.of(KEY), wait));

        stage.faults().whileCutOff(() -> {
            Task<KeyLockUnavailableException> first = stage.start(
                    "first",
                    () -> assertThrows(
                            KeyLockUnavailableException.class, () -> locks.acquire(KEY, wait.multipliedBy(3))));
            // A caller on its way to the backend cannot be seen from here. The test holds in whichever order they come.
            first.allow(BRIEFLY);
            queued.stream()
                    .map(call -> stage.start("queued", () -> assertThrows(KeyLockUnavailableException.class, call)))
                    .toList()
                    .forEach(Task::join);
            first.join();
        });

        stage.assertFree(KEY);
    }

    @Test
    default void aReleaseThatCannotReachTheBackendDoesNotFailACallThatCommitted(Stage stage) {
        Counter counter = stage.newCounter();
        Instance home = stage.home();
        DistributedKeyLockContract backend = stage.faults().backend();

        try {
            home.locks().run(KEY, () -> {
                home.transactions().run(() -> counter.increment(home));
                backend.cutOffBackend();
            });
        } finally {
            backend.restoreBackend();
        }

        counter.assertIs(1);
        stage.assertFree(KEY);
    }

    @Test
    default void aTimeoutNamesTheHolderInAnotherInstance(Stage stage) {
        stage.hold(KEY);
        String holder = stage.faults().backend().holderOf(KEY);

        String message = assertThrows(
                        KeyLockTimeoutException.class,
                        () -> stage.locks(Side.RIVAL_MANAGER).acquire(KEY, BRIEFLY))
                .toString();

        assertTrue(!holder.isBlank() && message.contains(holder), () -> "'" + holder + "' is not in: " + message);
    }

    private static void assertUnavailable(String key, Executable call) {
        KeyLockUnavailableException failure = assertThrows(KeyLockUnavailableException.class, call);
        assertTrue(failure.toString().contains(key), failure::toString);
        assertNotNull(failure.getCause(), "The backend's own exception");
    }
}
