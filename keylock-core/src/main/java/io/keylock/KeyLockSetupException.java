package io.keylock;

import org.jspecify.annotations.Nullable;

/** Stops the start of an application whose locks could not work, with what is wrong and what to do about it. */
public final class KeyLockSetupException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    /** What is wrong. */
    private final String description;

    /** What to do. */
    private final String action;

    /** Creates one with no cause. */
    public KeyLockSetupException(String description, String action) {
        this(description, action, null);
    }

    /** Creates one with its cause. */
    public KeyLockSetupException(String description, String action, @Nullable Throwable cause) {
        super(description + " " + action, cause);
        this.description = description;
        this.action = action;
    }

    /** What is wrong. */
    public String description() {
        return description;
    }

    /** What to do about it. */
    public String action() {
        return action;
    }
}
