package io.keylock.local;

import org.jspecify.annotations.Nullable;

/** An owner of holds that is not a thread: one asynchronous call. It waits for one key at a time. */
public interface Token {
    /** The thread that made the call, for messages. */
    Thread origin();

    /** The call in whose work this one was made, which is taken to wait for it. */
    @Nullable
    Token outer();

    /** Whether it, or an outer call, has a key. */
    boolean hasAKey();

    /** Has it look at its wait again. It may be called inside a monitor, so it only schedules that. */
    void wake();
}
