package io.keylock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.keylock.KeyLockListener.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A key that was free is reported like any other, whichever way its hold ends. */
class TunedPathTest {
    private static final List<String> ONE_REQUEST = List.of("requested", "acquired", "released");

    private final List<String> heard = new ArrayList<>();

    @AutoClose
    private final KeyLockManager locks = new InMemoryKeyLockManager(KeyLockSettings.builder()
            .listener((backend, key) -> {
                heard.add("requested");
                return new Request() {
                    @Override
                    public void acquired(Duration waited) {
                        heard.add("acquired");
                    }

                    @Override
                    public void released(Duration held) {
                        heard.add(isFree() ? "released" : "released while held");
                    }
                };
            })
            .build());

    static Stream<LockSpec> modes() {
        LockSpec spec = LockSpec.of("k");
        return Stream.of(spec, spec.shared(), spec.permits(2));
    }

    @ParameterizedTest
    @MethodSource("modes")
    void aPlainHoldIsHeardOnce(LockSpec spec) {
        assertThat(locks.call(spec, () -> locks.heldKeys().get(0).mode())).isEqualTo(spec.mode());

        assertThat(heard).isEqualTo(ONE_REQUEST);
    }

    @ParameterizedTest
    @MethodSource("modes")
    void aHoldThatIsEnteredAgainIsHeardOnce(LockSpec spec) {
        locks.call(spec, () -> locks.call(spec, () -> true));

        assertThat(heard).isEqualTo(ONE_REQUEST);
    }

    @Test
    void aHoldWhoseBodyThrowsIsHeardOnce() {
        assertThatIllegalStateException()
                .isThrownBy(() -> locks.run("k", () -> {
                    throw new IllegalStateException();
                }));

        assertThat(heard).isEqualTo(ONE_REQUEST);
    }

    @Test
    void aBlockingCallWithinAnotherIsRefusedAlsoIfItsKeyIsFree() {
        try (KeyLockManager unheard = new InMemoryKeyLockManager();
                KeyLock outer = unheard.acquire(LockSpec.of("outer"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> unheard.acquire(LockSpec.of("k").within(outer)))
                    .withMessageContaining("within is for callAsync");
        }
    }

    private boolean isFree() {
        return locks.heldKeys().isEmpty();
    }
}
