package io.keylock.postgresql;

import io.keylock.jdbc.dialect.PostgreSqlSession;
import io.keylock.spi.KeyDigest;
import io.keylock.spi.LockMode;

/** A key's lock, its commit guard and the first slot of its permits, by their numbers in format 1. */
record AdvisoryLock(long number, long guard, long slots) {
    private static final int DIGEST_DIGITS = 32;

    static AdvisoryLock of(String namespace, String key, String guardName) {
        String digest = KeyDigest.of(namespace, key);
        return new AdvisoryLock(
                PostgreSqlSession.lockNumber(digest),
                PostgreSqlSession.lockNumber(guardName.substring(guardName.length() - DIGEST_DIGITS)),
                PostgreSqlSession.lockNumber(digest.substring(DIGEST_DIGITS / 2)));
    }

    static boolean needsSlot(LockMode mode) {
        return !mode.isExclusive() && !mode.isShared();
    }

    /** A slot's number is the first one's, XOR its index. */
    boolean isSlot(long other, int permits) {
        long index = other ^ slots;
        return index >= 0 && index < permits;
    }

    /** The lock for which those line up who wait for one of so many permits. */
    long queue(int permits) {
        return slots ^ -permits;
    }

    ServerLock in(LockMode mode) {
        return new ServerLock(number, !mode.isExclusive());
    }
}
