package io.keylock.spi;

import io.keylock.spi.TransactionScope.Guard;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lock that {@code callAsync} gives to its body is also one of these. It is for code that follows the call's
 * transactions, which belong to no thread and so to no {@link TransactionScope}.
 */
public interface CallKeys {
    /** What its transactions must take; none if its locks cannot be lost. A key has the same one for as long as it is held. */
    List<Guard> guards();

    /**
     * Applies the call's policy for earlier reads to a transaction whose snapshot is older than that key.
     *
     * @return what the body's use of that transaction must throw, or null if it may use it
     * @throws IllegalStateException if the body must not start
     */
    @Nullable
    Supplier<RuntimeException> refusalOfOlderSnapshot(String key);
}
