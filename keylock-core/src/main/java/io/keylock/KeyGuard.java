package io.keylock;

import io.keylock.spi.LockMode;
import io.keylock.spi.TransactionScope.Guard;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The commit guard of one hold. It is no record, since two holds of a key must not have equal ones. */
final class KeyGuard implements Guard {
    private final String key;
    private final LockMode mode;
    private final Duration patience;
    private final Grants grants;
    private final Failures failures;

    KeyGuard(String key, LockMode mode, Duration patience, Grants grants, Failures failures) {
        this.key = key;
        this.mode = mode;
        this.patience = patience;
        this.grants = grants;
        this.failures = failures;
    }

    @Override
    public String key() {
        return key;
    }

    @Override
    public LockMode mode() {
        return mode;
    }

    @Override
    public String namespace() {
        return grants.namespace();
    }

    @Override
    public Duration lease() {
        return grants.lease();
    }

    @Override
    public Duration patience() {
        return patience;
    }

    @Override
    public RuntimeException refusal(@Nullable Exception cause) {
        return failures.unguarded(key, patience, cause);
    }
}
