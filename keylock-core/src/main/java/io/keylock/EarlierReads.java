package io.keylock;

/**
 * What happens when a key is first taken after the thread may already have read what the key guards. A lock cannot
 * refresh a REPEATABLE READ snapshot or the entities in a persistence context, so the body may work on old data.
 */
public enum EarlierReads {
    /** Log the remedy once for each key type, and go on. */
    WARN,
    /** Throw {@link IllegalStateException} instead of taking the key. */
    REJECT,
    /** Go on silently. */
    ALLOW
}
