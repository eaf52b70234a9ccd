package io.keylock.spring.method;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.spring.KeyLocked;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How a method with {@link KeyLocked#oncePer} takes its key. */
record PeriodRules(Duration period, ReadRules reads) {

    /** Null if the method has no period. */
    static @Nullable PeriodRules of(Declaration declaration, Timeouts timeouts, ReadRules reads) {
        String written = declaration.attributes().oncePer();
        if (written.isEmpty()) {
            return null;
        }
        String has = "has oncePer = \"" + written + "\"";
        String remedy = "Give the schedule's period, from 1 ms to 100 years, such as 5m.";
        Duration period = timeouts.read(declaration, "oncePer", written);
        if (period == null) {
            throw declaration.refused(has + ", which is blank", remedy);
        }
        try {
            var unused = LockSpec.of("any").oncePer(period);
        } catch (IllegalArgumentException outOfRange) {
            throw declaration.refused(has + ", which is out of range", remedy, outOfRange);
        }
        if (!declaration.attributes().keys().isBlank()) {
            throw declaration.refused(has + " and keys, but a period belongs to one key", "Use key, or neither.");
        }
        return new PeriodRules(period, reads);
    }

    /** Null if the call is skipped. */
    @Nullable
    KeyLock start(KeyLockManager locks, String key, Duration wait) {
        return locks.tryAcquire(specOf(key).waitAtMost(wait)).orElse(null);
    }

    /** For a retry. It waits as an ordinary call does, since a skip would hide the failure and lose the period's run. */
    KeyLock resume(KeyLockManager locks, String key) {
        return locks.acquire(specOf(key).again());
    }

    private LockSpec specOf(String key) {
        return reads.addTo(LockSpec.of(key)).oncePer(period, reads::refuseJoiningAnOldSnapshot);
    }
}
