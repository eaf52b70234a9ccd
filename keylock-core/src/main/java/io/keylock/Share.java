package io.keylock;

import io.keylock.local.Hold;
import io.keylock.local.Standing;
import io.keylock.spi.LockMode;

/** All that a reader or a holder of a permit has on the tuned path: its mode. */
record Share(LockMode mode) implements Hold.Attachment {
    private static final Share READER = new Share(LockMode.SHARED);

    /** A new hold of this thread. */
    static Hold holdFor(String key, LockMode mode) {
        Hold hold = new Hold(key, Thread.currentThread());
        if (!mode.isExclusive()) {
            hold.attachment = mode.isShared() ? READER : new Share(mode);
        }
        return hold;
    }

    static LockMode modeOf(Hold hold) {
        return hold.capacity() == 0 ? LockMode.EXCLUSIVE : new LockMode(hold.capacity());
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
