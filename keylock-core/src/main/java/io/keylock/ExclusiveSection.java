package io.keylock;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs bodies of equal keys one at a time. Put it outside the transaction:
 *
 * <pre>{@code
 * exclusiveSection.run("order:" + id, () -> transactionSection.run(() -> reserve(id, lines)));
 * }</pre>
 */
public interface ExclusiveSection {

    /**
     * Waits for the key, for the {@linkplain KeyLockSettings#waitTimeout wait timeout} at most, runs the body and gives
     * the key back. If the thread's transaction is still open then, the key is kept until that transaction has ended.
     * The body's exception comes out as it was thrown.
     *
     * @param key 1 to 4,096 characters, compared as Java strings are
     * @return the body's result
     * @throws KeyLockException if the key could not be taken, in which case the body did not start, or was lost
     */
    <T extends @Nullable Object> T run(String key, Supplier<T> body);

    /** The same as {@link #run(String, Supplier)}, for Kotlin, which takes a lambda after {@code run} to have no result. */
    default <T extends @Nullable Object> T call(String key, Supplier<T> body) {
        return run(key, body);
    }

    /** As {@link #run(String, Supplier)}, for a body with no result. */
    default void run(String key, Runnable body) {
        Objects.requireNonNull(body, "body");
        run(key, () -> {
            body.run();
            return true;
        });
    }
}
