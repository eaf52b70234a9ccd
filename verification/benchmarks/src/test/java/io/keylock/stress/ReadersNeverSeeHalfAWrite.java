package io.keylock.stress;

import static io.keylock.stress.Race.LOCKS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.keylock.LockSpec;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Each reads and then writes, so joining a group races its end, and a writer races both. */
@JCStressTest
@Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Both read whole writes, no write is lost, and the key is free")
@Outcome(expect = FORBIDDEN, desc = "A writer overlapped somebody, or the group was left behind")
@State
public class ReadersNeverSeeHalfAWrite {
    private final String key = Race.newKey();
    private int debit;
    private int credit;
    private volatile boolean torn;

    @Actor
    public void one() {
        readWriteRead();
    }

    @Actor
    public void other() {
        readWriteRead();
    }

    @Arbiter
    public void afterwards(ZZ_Result result) {
        result.r1 = !torn && debit == 2 && credit == 2;
        result.r2 = Race.isFree(key);
    }

    private void readWriteRead() {
        read();
        LOCKS.run(key, () -> {
            debit++;
            Race.pause(Race.anyScaleUpTo(10_000));
            credit++;
        });
        read();
    }

    private void read() {
        boolean balanced = LOCKS.call(LockSpec.of(key).shared(), () -> {
            int seen = debit;
            Race.pause(Race.anyScaleUpTo(10_000));
            return seen == credit;
        });
        if (!balanced) {
            torn = true;
        }
    }
}
