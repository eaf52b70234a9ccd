package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.Standing;
import io.keylock.spi.LockMode;
import org.jspecify.annotations.Nullable;

/** All that a hold has on the tuned path, if it is not exclusive or there are listeners. */
record Share(LockMode mode, @Nullable ReportedRequest report) implements Hold.Attachment {
    private static final Share READER = new Share(LockMode.SHARED, null);

    /** A new hold of this thread. */
    static Hold holdFor(String key, LockMode mode) {
        Hold hold = new Hold(key, Thread.currentThread());
        if (!mode.isExclusive()) {
            hold.attachment = mode.isShared() ? READER : new Share(mode, null);
        }
        return hold;
    }

    static LockMode modeOf(Hold hold) {
        if (hold.attachment instanceof Share share) {
            return share.mode;
        }
        int capacity = hold.capacity();
        return capacity == 0
                ? LockMode.EXCLUSIVE
                : capacity == LockMode.SHARED.capacity() ? LockMode.SHARED : new LockMode(capacity);
    }

    static @Nullable ReportedRequest reportOf(Hold hold) {
        return hold.attachment instanceof Share share ? share.report : null;
    }

    @Override
    public Standing standing() {
        return Standing.HOLDER;
    }

    @Override
    public int capacity() {
        return mode.capacity();
    }
}
