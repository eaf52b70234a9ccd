package io.keylock.examples.nightlysync.sync;

/** This application's kinds of key. */
final class KeyLockType {
    static final String USER_CONSENT_ID = "user-consent";
    static final String INSURER = "insurer";
    static final String NIGHTLY_SYNC = "nightly-sync";

    private KeyLockType() {}
}
