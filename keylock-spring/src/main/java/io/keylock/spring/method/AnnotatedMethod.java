package io.keylock.spring.method;

import io.keylock.KeyLockSetupException;

/** A method that KeyLock advises, as the start-up checks see it. */
public interface AnnotatedMethod {
    Declaration declaration();

    /** Throws {@link KeyLockSetupException} if the finished context lacks something that a call needs. */
    void requireReady();
}
