package io.keylock.examples.nightlysync.insurer;

import org.jspecify.annotations.Nullable;

/** A contract as the API sends it: unchecked. */
public record Contract(
        String number, String insurer, @Nullable String product, long premium, String startsOn) {}
