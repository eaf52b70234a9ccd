package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockDeadlockException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModesTest {
    @RegisterExtension
    final Application app = new Application();

    static class Prices {
        @KeyLocked(type = "price", keys = "#ids", shared = true, onBusy = OnBusy.SKIP)
        public <T> Optional<T> read(List<Integer> ids, Callable<T> body) throws Exception {
            return Optional.of(body.call());
        }

        @KeyLocked(type = "price", key = "#id")
        public int write(int id) {
            return id;
        }
    }

    static class Calls {
        @KeyLocked(
                type = "api",
                permits = "${limit:2}",
                onBusy = OnBusy.SKIP,
                retryFor = ArithmeticException.class,
                repeatable = true)
        public <T> Optional<T> call(Callable<T> body) throws Exception {
            return Optional.of(body.call());
        }
    }

    static class SharedPermits {
        @KeyLocked(type = "a", shared = true, permits = "2")
        public void run() {}
    }

    static class SharedPeriod {
        @KeyLocked(type = "a", shared = true, oncePer = "1h")
        public void run() {}
    }

    static class PermitsPeriod {
        @KeyLocked(type = "a", permits = "2", oncePer = "1h")
        public void run() {}
    }

    static class Descending {
        @KeyLocked(type = "a")
        public String write() {
            return limited();
        }

        @KeyLocked(type = "a", permits = "2")
        public String limited() {
            return read();
        }

        @KeyLocked(type = "a", shared = true)
        public String read() {
            return "read";
        }
    }

    static class ReaderWrites extends Descending {
        @KeyLocked(type = "a", shared = true)
        public String outer() {
            return write();
        }
    }

    static class ReaderNeedsAPermit extends Descending {
        @KeyLocked(type = "a", shared = true)
        public String outer() {
            return limited();
        }
    }

    static class PermitWrites extends Descending {
        @KeyLocked(type = "a", permits = "2")
        public String outer() {
            return write();
        }
    }

    @Test
    void readersOverlapEachOtherAndNoWriter() throws Exception {
        Prices prices = app.start(Prices.class);
        assertThat(prices.read(List.of(1, 2), () -> {
                    assertThat(elsewhere(() -> app.locks.tryAcquire("price:2", Duration.ZERO)))
                            .isEmpty();
                    return elsewhere(() -> prices.read(
                                    List.of(2, 1), () -> app.locks.heldKeys().size()))
                            .orElseThrow();
                }))
                .contains(4);
        assertThat(prices.read(List.of(), () -> 1)).contains(1);
        app.holdElsewhere("price:2");
        assertThat(prices.read(List.of(1, 2), () -> 1)).isEmpty();
    }

    @Test
    void aReaderThatWritesFailsAtOnce() {
        Prices prices = app.start(Prices.class);
        assertThatThrownBy(() -> prices.read(List.of(1), () -> prices.write(1)))
                .isInstanceOf(KeyLockDeadlockException.class);
    }

    @Test
    void admitsAsManyAsThePropertySays() throws Exception {
        app.property("limit", " 3 ");
        assertThat(admitted(app.start(Calls.class), 5)).isEqualTo(3);
    }

    @Test
    void eachAttemptHasAPermit() {
        Calls calls = app.start(Calls.class);
        List<String> modes = new ArrayList<>();
        assertThatThrownBy(() -> calls.call(() -> {
                    app.locks.heldKeys().forEach(held -> modes.add(held.mode().toString()));
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(modes).containsExactly("permits=2", "permits=2", "permits=2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "-1", "1.5", "many", "2147483647", "99999999999", "${unset}"})
    void aBadNumberStopsTheStart(String limit) {
        app.property("limit", limit);
        assertThat(app.refusalOf(Calls.class)).hasMessageContainingAll("Calls.call", "has permits");
    }

    @ParameterizedTest
    @ValueSource(classes = {SharedPermits.class, SharedPeriod.class, PermitsPeriod.class})
    void twoModesStopTheStart(Class<?> bean) {
        assertThat(app.refusalOf(bean)).hasMessageContaining("Keep one of them");
    }

    @ParameterizedTest
    @ValueSource(classes = {Prices.class, Calls.class})
    void aManagerWithoutTheModeStopsTheStart(Class<?> bean) {
        app.useManagerWithoutSpecs();
        assertThat(app.refusalOf(bean)).hasMessageContainingAll(bean.getName(), "does not support");
    }

    @Test
    void aSelfCallMayNeedLessThanItsCallerHolds() {
        assertThat(app.start(Descending.class).write()).isEqualTo("read");
    }

    @ParameterizedTest
    @ValueSource(classes = {ReaderWrites.class, ReaderNeedsAPermit.class, PermitWrites.class})
    void aSelfCallThatNeedsMoreStopsTheStart(Class<?> bean) {
        assertThat(app.refusalOf(bean)).hasMessageContainingAll("outer() holds its key as", "Give the caller the mode");
    }

    private int admitted(Calls calls, int tries) throws Exception {
        return tries == 0
                ? 0
                : elsewhere(() -> calls.call(() -> 1 + admitted(calls, tries - 1)))
                        .orElse(0);
    }

    private <T> T elsewhere(Callable<T> work) throws Exception {
        return app.inBackground(work).get();
    }
}
