package io.keylock.stress;

import static io.keylock.stress.Member.READER;
import static io.keylock.stress.Member.WRITER;

import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/**
 * Lincheck chooses the interleavings of the callers of one key. A timed park returns at once there, so it cannot see a
 * lost wake-up, which the jcstress tests do.
 */
class GroupModelTest {
    private static final String KEY = "order:1";
    private static final Thread IDLE = new Thread("idle");
    private static final int INTERLEAVINGS = 40;

    /** What a writer adds to the count of those inside. */
    private static final int ALONE = 100;

    @Test
    void aWriterOverlapsNoReader() {
        Lincheck.runConcurrentTest(INTERLEAVINGS, () -> race(List.of(), READER, READER, WRITER));
    }

    @Test
    void noThirdPermitIsOut() {
        Lincheck.runConcurrentTest(INTERLEAVINGS, () -> race(List.of(Member.of(KEY, IDLE, 2)), 2, 2));
    }

    private static void race(List<Hold> staying, int... capacities) {
        LocalLocks locks = new LocalLocks(new KeyTable());
        staying.forEach(locks::tryTake);
        AtomicInteger inside = new AtomicInteger(staying.size());
        AtomicInteger served = new AtomicInteger();
        Thread[] threads = new Thread[capacities.length];
        for (int i = 0; i < threads.length; i++) {
            int capacity = capacities[i];
            threads[i] = new Thread(() -> {
                Hold hold = Member.of(KEY, Thread.currentThread(), capacity);
                if (Member.takeInTime(locks, hold)) {
                    int weight = capacity == WRITER ? ALONE : 1;
                    int before = inside.getAndAdd(weight);
                    inside.addAndGet(-weight);
                    locks.release(hold);
                    if (before < Math.max(1, Math.min(capacity, ALONE))) {
                        served.incrementAndGet();
                    }
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        staying.forEach(locks::release);
        // Not AssertJ, which Lincheck would instrument too.
        if (served.get() != threads.length || !locks.holdersOf(KEY).isEmpty() || locks.isAwaited(KEY)) {
            throw new AssertionError("Somebody was refused or let in beside too many, or something was left behind");
        }
    }
}
