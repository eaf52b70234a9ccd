package io.keylock.spring.micrometer;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Bounds the values of the tag {@code type}, since keys such as {@code id + ":x"} have as many types as ids. */
final class TypeCap {
    static final int DEFAULT = 100;
    static final String OTHER = "other";

    private final Set<String> admitted = ConcurrentHashMap.newKeySet();
    private final int maxTypes;
    private volatile boolean full;

    TypeCap(int maxTypes) {
        if (maxTypes < 0) {
            throw new IllegalArgumentException("maxTypes must not be negative, but got " + maxTypes);
        }
        this.maxTypes = maxTypes;
    }

    String tagFor(String type) {
        // Read first: once it is set, the set is final.
        boolean wasFull = full;
        return admitted.contains(type) || (!wasFull && admit(type)) ? type : OTHER;
    }

    private synchronized boolean admit(String type) {
        if (admitted.size() < maxTypes) {
            admitted.add(type);
        }
        full = admitted.size() >= maxTypes;
        return admitted.contains(type);
    }
}
