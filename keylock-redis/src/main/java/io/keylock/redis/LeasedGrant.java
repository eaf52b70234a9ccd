package io.keylock.redis;

import io.keylock.spi.Grant;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One holder's turn at a lease. */
record LeasedGrant(Lease lease, Turn turn, Upkeep upkeep) implements Grant {

    @Override
    public boolean confirm() throws Exception {
        return lease.confirm();
    }

    @Override
    public boolean release() throws Exception {
        upkeep.remove(lease);
        return lease.release();
    }

    @Override
    public @Nullable Grant passOn() {
        Turn next = turn.next(System.nanoTime());
        return next != null && lease.isFresh() ? new LeasedGrant(lease, next, upkeep) : null;
    }

    @Override
    public OptionalLong fencingToken() {
        return OptionalLong.of(turn.fencingToken());
    }
}
