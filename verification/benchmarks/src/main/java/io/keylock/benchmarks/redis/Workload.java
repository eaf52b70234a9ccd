package io.keylock.benchmarks.redis;

import java.util.List;
import java.util.Locale;

/** The workloads in which threads keep calling. */
enum Workload {
    ONE_THREAD(1, false, 1, Body.EMPTY),
    DISTINCT_KEYS(32, false, 1, Body.EMPTY),
    HOT_ROUND_TRIP_1(32, true, 1, Body.ROUND_TRIP),
    HOT_ROUND_TRIP_2(32, true, 2, Body.ROUND_TRIP),
    HOT_EMPTY_1(32, true, 1, Body.EMPTY),
    HOT_EMPTY_2(32, true, 2, Body.EMPTY),
    ONE_THREAD_TRANSACTION(1, false, 1, Body.TRANSACTION),
    HOT_TRANSACTION_1(32, true, 1, Body.TRANSACTION),
    HOT_TRANSACTION_2(32, true, 2, Body.TRANSACTION),
    READERS(32, true, 2, Body.ROUND_TRIP),
    PERMITS(32, true, 2, Body.ROUND_TRIP),
    ASYNC_DISTINCT_KEYS(32, false, 1, Body.EMPTY),
    ASYNC_ONE_KEY(32, true, 1, Body.EMPTY);

    static final int PERMITS_OF_A_KEY = 8;
    static final int READS_IN_A_HUNDRED = 95;

    /** What a call does under its lock. */
    enum Body {
        EMPTY,
        ROUND_TRIP,
        TRANSACTION
    }

    final int threads;
    final boolean hot;
    final int instances;
    final Body body;

    Workload(int threads, boolean hot, int instances, Body body) {
        this.threads = threads;
        this.hot = hot;
        this.instances = instances;
        this.body = body;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    List<Subject> subjects() {
        return switch (this) {
            case READERS -> List.of(Subject.KEYLOCK, Subject.RREADWRITELOCK);
            case PERMITS -> List.of(Subject.KEYLOCK, Subject.RPERMITEXPIRABLESEMAPHORE);
            case ASYNC_DISTINCT_KEYS, ASYNC_ONE_KEY -> List.of(Subject.KEYLOCK, Subject.RLOCKREACTIVE);
            case ONE_THREAD_TRANSACTION -> List.of(Subject.KEYLOCK, Subject.RLOCK);
            default -> Subject.EXCLUSIVE;
        };
    }

    /** Whether it takes other paths and peers than a thread's exclusive lock, and so has a warm-up of its own. */
    boolean standsApart() {
        return !Subject.EXCLUSIVE.containsAll(subjects());
    }

    boolean isAsync() {
        return this == ASYNC_DISTINCT_KEYS || this == ASYNC_ONE_KEY;
    }

    String description() {
        String who = threads == 1
                ? "One thread takes one key."
                : threads + " threads in " + (instances == 1 ? "one instance" : instances + " instances") + " take "
                        + (hot ? "one key." : "a key each.");
        return who
                + switch (this) {
                    case READERS ->
                        " Of the calls, " + READS_IN_A_HUNDRED
                                + "% read and the others write. The waits are the writers'.";
                    case PERMITS -> " It has " + PERMITS_OF_A_KEY + " permits.";
                    case ASYNC_DISTINCT_KEYS, ASYNC_ONE_KEY -> " Each starts an asynchronous call, and awaits its end.";
                    default -> "";
                }
                + switch (body) {
                    case EMPTY -> " The body is empty.";
                    case ROUND_TRIP -> " The body is one INCR on Redis.";
                    case TRANSACTION ->
                        " The body is a transaction that reads a row and updates it. KeyLock guards it.";
                };
    }
}
