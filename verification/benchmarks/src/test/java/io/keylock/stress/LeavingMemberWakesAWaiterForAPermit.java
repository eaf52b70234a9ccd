package io.keylock.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.keylock.local.Hold;
import io.keylock.local.KeyTable;
import io.keylock.local.LocalLocks;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** One of two permits comes back while the group goes on, anywhere between the waiter's first look and its parking. */
@JCStressTest
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The waiter got the permit in time, and the key is free")
@Outcome(expect = FORBIDDEN, desc = "The wake-up was lost, a third permit was out, or the group was left behind")
@State
public class LeavingMemberWakesAWaiterForAPermit {
    private static final LocalLocks LOCKS = new LocalLocks(new KeyTable());
    private static final Thread STAYING = new Thread("staying");

    private final String key = Race.newKey();
    private final Hold staying = Member.of(key, STAYING, 2);
    private volatile boolean held;
    private volatile boolean arriving;
    private volatile boolean leaving;

    @Actor
    public void member() {
        Hold hold = Member.of(key, Thread.currentThread(), 2);
        LOCKS.tryTake(staying);
        LOCKS.tryTake(hold);
        held = true;
        Race.await(() -> arriving);
        Race.pause(Race.anyScaleUpTo(100_000));
        leaving = true;
        LOCKS.release(hold);
    }

    @Actor
    public void waiter(ZZ_Result result) {
        Hold hold = Member.of(key, Thread.currentThread(), 2);
        Race.await(() -> held);
        arriving = true;
        result.r1 = Member.takeInTime(LOCKS, hold) && leaving;
        LOCKS.release(hold);
    }

    @Arbiter
    public void afterwards(ZZ_Result result) {
        LOCKS.release(staying);
        result.r2 = LOCKS.holdersOf(key).isEmpty() && !LOCKS.isAwaited(key);
    }
}
