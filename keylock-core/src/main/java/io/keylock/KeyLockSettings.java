package io.keylock;

import io.keylock.spi.TransactionScope;
import java.time.Duration;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** How a manager behaves, whatever its backend. Immutable. */
public final class KeyLockSettings {
    private final Duration waitTimeout;
    private final EarlierReads earlierReads;
    private final @Nullable TransactionScope transactionScope;

    private KeyLockSettings(Builder builder) {
        this.waitTimeout = builder.waitTimeout;
        this.earlierReads = builder.earlierReads;
        this.transactionScope = builder.transactionScope;
    }

    /** The settings of a manager that is given none. */
    public static KeyLockSettings defaults() {
        return builder().build();
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** How long a call that names no wait of its own waits for its key. */
    public Duration waitTimeout() {
        return waitTimeout;
    }

    /** What happens when a key is taken after data may have been read. */
    public EarlierReads earlierReads() {
        return earlierReads;
    }

    /** The given scope, else the one on the class path. */
    TransactionScope findTransactionScope() {
        if (transactionScope != null) {
            return transactionScope;
        }
        // Not the context class loader alone: on a pool thread it may not see the application's jars.
        return ServiceLoader.load(TransactionScope.class, TransactionScope.class.getClassLoader())
                .findFirst()
                .or(() -> ServiceLoader.load(TransactionScope.class).findFirst())
                .orElseGet(NoTransactions::new);
    }

    /** Collects settings. */
    public static final class Builder {
        private Duration waitTimeout = Duration.ofSeconds(10);
        private EarlierReads earlierReads = EarlierReads.WARN;
        private @Nullable TransactionScope transactionScope;

        private Builder() {}

        /** How long a call that names no wait of its own waits for its key: 10 seconds by default. Zero asks once. */
        public Builder waitTimeout(Duration waitTimeout) {
            Deadline.nanosOf(waitTimeout);
            this.waitTimeout = waitTimeout;
            return this;
        }

        /** What happens when a key is taken after data may have been read: {@link EarlierReads#WARN} by default. */
        public Builder earlierReads(EarlierReads earlierReads) {
            this.earlierReads = Objects.requireNonNull(earlierReads, "earlierReads");
            return this;
        }

        /** Where transactions are learnt of. By default it is found by {@link ServiceLoader}, in keylock-jdbc. */
        public Builder transactionScope(TransactionScope transactionScope) {
            this.transactionScope = Objects.requireNonNull(transactionScope, "transactionScope");
            return this;
        }

        /** Returns the settings. */
        public KeyLockSettings build() {
            return new KeyLockSettings(this);
        }
    }
}
