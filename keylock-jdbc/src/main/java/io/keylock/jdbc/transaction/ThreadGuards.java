package io.keylock.jdbc.transaction;

/**
 * The guards of all this thread's transactions. An inner transaction would wait for its own outer one, which keeps the
 * next holder out just as well.
 */
interface ThreadGuards {
    boolean holds(String name);

    /** The slot that one of them has with that guard, or {@code NO_SLOT}. */
    int slotOf(String name);
}
