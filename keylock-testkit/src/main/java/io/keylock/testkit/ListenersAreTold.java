package io.keylock.testkit;

import static io.keylock.testkit.Stage.BRIEFLY;
import static io.keylock.testkit.Stage.KEY;
import static io.keylock.testkit.Stage.OTHER_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.KeyLockManager;
import io.keylock.KeyLockTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an operator sees: the listeners' events, and masked keys. */
interface ListenersAreTold {

    @Test
    default void aHoldIsReportedOnceAndEndsWithTheTransactionThatKeepsIt(Stage stage) {
        Events events = stage.listen();
        Instance home = stage.home();

        home.transactions().run(() -> {
            home.locks().run(KEY, () -> home.locks().run(KEY, () -> {}));
            assertEquals(List.of(KEY + " acquired"), events.lines());
        });

        assertEquals(List.of(KEY + " acquired released"), events.lines());
    }

    @Test
    default void aRefusalIsReportedWithItsReason(Stage stage) {
        Events events = stage.listen();
        KeyLockManager rival = stage.locks(Side.RIVAL_MANAGER);
        stage.hold(OTHER_KEY);

        assertTrue(rival.tryAcquire(OTHER_KEY, Duration.ZERO).isEmpty());
        assertThrows(KeyLockTimeoutException.class, () -> rival.acquire(OTHER_KEY, BRIEFLY));

        assertEquals(List.of(OTHER_KEY + " acquired", OTHER_KEY + " BUSY", OTHER_KEY + " TIMEOUT"), events.lines());
    }

    @Test
    default void aMaskedKeyIsInNoMessage(Stage stage) {
        stage.useSettings(settings -> settings.maskKeys(true));
        stage.hold("user:kim@example.org");

        Throwable timeout = assertThrows(
                KeyLockTimeoutException.class,
                () -> stage.locks(Side.RIVAL_MANAGER).acquire("user:kim@example.org", BRIEFLY));

        String shown = timeout + " " + stage.locks().heldKeys();
        assertFalse(shown.contains("kim@"), shown);
        assertTrue(timeout.toString().contains(stage.locks().heldKeys().get(0).displayKey()), shown);
    }
}
