package io.keylock.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One thread's request for one key. The manager implements it, and only that thread uses it. */
public interface LockRequest {

    /** Any text of 1 to 4,096 characters. It may be personal data: keep it out of messages. */
    String key();

    /** Exclusive, unless the backend {@linkplain LockBackend#sharesKeys shares keys} or {@linkplain LockBackend#mostPermits has permits}. */
    default LockMode mode() {
        return LockMode.EXCLUSIVE;
    }

    /** The asynchronous call that asks, or null if the key is for the calling thread. */
    default @Nullable Call call() {
        return null;
    }

    /** The time until the deadline, or zero. */
    Duration remaining();

    /**
     * How soon after its holder's death the key should be free, or null if the backend's usual lease will do. Work that runs
     * once a period gives one. A backend may keep to a longer lease, if it could not renew this one safely.
     */
    default @Nullable Duration longestLease() {
        return null;
    }

    /** False once the deadline has passed, the thread is interrupted or the manager is closed. */
    boolean mayWait();

    /** Parks the thread for at most that long. It returns early when unparked, or when it may no longer wait. */
    void pause(Duration longest);

    /** Whether other threads of this manager queue for the key, one of which will ask as soon as this one has ended. */
    boolean othersWait();

    /** Says who has the key, as in {@code MySQL connection 12}, for the message of a timeout. */
    void reportHolder(String holder);

    /** Says what keeps the request from the server, as in {@code all 5 connections are in use}, for the same message. */
    default void reportObstacle(String obstacle) {}

    /** Says that the server has stopped answering, so that those who queue behind are not told that the key is busy.
     * It counts once it has lasted a quarter of a second, and until {@link #reportHolder}. */
    void reportSilence();

    /**
     * Runs a step that a healthy server answers within a quarter of a second. While it takes longer, those who queue behind
     * are told that the backend is unavailable, and not that the key is busy.
     */
    default void expectAnswerTo(Step step) throws Exception {
        step.run();
    }

    /**
     * Runs a step that may block for something scarce, such as a pooled connection. Meanwhile a waiter for the same key
     * that {@linkplain LockBackend#callerMayGoFirst has one} may go first, since it may be what the step waits for.
     * This thread then waits for its turn again before it returns.
     *
     * @return false if its turn did not come again in time, and {@code acquire} must return null without asking
     */
    boolean standAsideFor(Step step) throws Exception;

    /** An asynchronous call: the same object for each of its keys. Its requests and grants are used one at a time. */
    interface Call {
        /** The call in whose work this one was made, and which probably waits for it. */
        @Nullable
        Call outer();
    }

    /** Something that may block, and fail. */
    @FunctionalInterface
    interface Step {

        /** Does it. */
        void run() throws Exception;
    }
}
