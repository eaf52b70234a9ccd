package io.keylock;

import io.keylock.spi.TransactionScope;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Applies the {@link EarlierReads} setting when a key is first taken. */
final class EarlierReadsCheck {
    private static final Logger LOG = System.getLogger(KeyLockManager.class.getName());

    /** Keys such as {@code id + ":x"} have as many types as ids. */
    private static final int MOST_TYPES = 256;

    private final Set<String> warnedTypes = ConcurrentHashMap.newKeySet();
    private final EarlierReads policy;
    private final Failures failures;

    EarlierReadsCheck(EarlierReads policy, Failures failures) {
        this.policy = policy;
        this.failures = failures;
    }

    void check(String key, TransactionScope scope) {
        String type = Keys.typeOf(key);
        if (policy == EarlierReads.ALLOW || warnedTypes.contains(type) || warnedTypes.size() >= MOST_TYPES) {
            return;
        }
        String reads = scope.earlierReads();
        if (reads == null) {
            return;
        }
        String message = "Key " + failures.show(key) + " is taken after data may have been read, and a lock cannot"
                + " refresh earlier reads. " + reads + " If the body does not depend on them, set"
                + " keylock.earlier-reads=allow.";
        if (policy == EarlierReads.REJECT) {
            throw new IllegalStateException(message);
        }
        if (warnedTypes.add(type)) {
            LOG.log(Level.WARNING, message + " This is logged once for the key type " + Messages.quote(type) + ".");
        }
    }
}
