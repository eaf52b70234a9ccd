package io.keylock.testkit;

/** Where a second thread runs. Its own manager stops it in the JVM; only the backend can stop a rival's thread. */
enum Side {
    SAME_MANAGER,
    RIVAL_MANAGER
}
