package io.keylock;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a body in a transaction, so that application code can place a lock around one without naming a framework. */
public interface TransactionSection {

    /**
     * Runs the body in a transaction, which commits if the body returns and rolls back if it throws.
     *
     * @return the body's result
     */
    <T extends @Nullable Object> T run(Supplier<T> body);

    /** The same as {@link #run(Supplier)}, for Kotlin, which takes a lambda after {@code run} to have no result. */
    default <T extends @Nullable Object> T call(Supplier<T> body) {
        return run(body);
    }

    /** As {@link #run(Supplier)}, for a body with no result. */
    default void run(Runnable body) {
        Objects.requireNonNull(body, "body");
        run(() -> {
            body.run();
            return true;
        });
    }
}
