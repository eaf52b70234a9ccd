package io.keylock.spring.selfcall;

/** A call that takes no lock or claim. */
record Unlocked(String problem, String remedy) {}
