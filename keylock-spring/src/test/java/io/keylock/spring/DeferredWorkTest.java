package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeferredWorkTest {
    @RegisterExtension
    final Application app = new Application();

    static class Lazy {
        @KeyLocked(type = "job")
        public Supplier<String> run() {
            return () -> "later";
        }
    }

    static class Echo {
        @KeyLocked(type = "job")
        public Object run(Object result) {
            return result;
        }
    }

    record Receipt(String get) implements Supplier<String> {}

    @Test
    void aDeclaredSupplierStopsTheStart() {
        assertThat(app.refusalOf(Lazy.class)).hasMessageContaining("returns a Supplier");
    }

    @Test
    void aLambdaIsRefusedButNotAValueThatImplementsItsInterface() {
        Echo echo = app.start(Echo.class);
        Runnable later = () -> {};
        assertThatThrownBy(() -> echo.run(later)).hasMessageContaining("unfinished Runnable");
        assertThat(echo.run(new Receipt("paid"))).isEqualTo(new Receipt("paid"));
    }
}
