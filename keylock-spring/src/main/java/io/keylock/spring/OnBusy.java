package io.keylock.spring;

/** What a {@link KeyLocked} call does when its key is still busy after the timeout. */
public enum OnBusy {
    /** Throw {@link io.keylock.KeyLockTimeoutException}. */
    FAIL,
    /**
     * Return without running the method, which must return {@code void} or an {@code Optional} (then empty). Every
     * other failure, such as an unreachable backend, is still thrown.
     */
    SKIP
}
