package io.keylock.torture.client;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * An order to move money within a branch.
 *
 * @param hasty whether the call names a short timeout, so that money moves while others wait for a stranded key
 * @param work how long it takes between reading and writing, so that most faults meet a holder
 */
record Transfer(long id, int from, int to, long amount, boolean hasty, Duration work) {
    static final int HASTY_MILLIS = 150;
    static final int BRANCH = 10;

    static Transfer draw(long id, boolean hasty, SplittableRandom random) {
        int from = random.nextInt(Client.ACCOUNTS);
        int to = from - from % BRANCH + (from + random.nextInt(1, BRANCH)) % BRANCH;
        return new Transfer(id, from, to, random.nextLong(1, 1_000_000), hasty, Duration.ofMillis(random.nextInt(50)));
    }

    /** In the order of the ids, so that the database sees no cycle. */
    public List<Integer> accounts() {
        return List.of(Math.min(from, to), Math.max(from, to));
    }

    long changeOf(int account) {
        return account == from ? -amount : amount;
    }

    void doWork() {
        LockSupport.parkNanos(work.toNanos());
    }
}
