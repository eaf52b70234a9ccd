package io.keylock.redis;

import io.keylock.Keys;
import io.keylock.spi.KeyDigest;

/** The names in Redis, in format 1. Instances of every release must agree on them, and on the scripts' fields. */
record Layout(String namespace) {
    private static final int LONGEST_TYPE = 64;

    String keyOf(String key) {
        return nameOf(":lock:", key);
    }

    String intervalOf(String key) {
        return nameOf(":interval:", key);
    }

    /** The digest is the hash tag, so any key is safe in a cluster. */
    private String nameOf(String kind, String key) {
        String type = Keys.typeOf(key);
        return namespace + kind + type.substring(0, Math.min(type.length(), LONGEST_TYPE)) + ":{"
                + KeyDigest.of(namespace, key) + "}";
    }

    String channelOf(String backend) {
        return namespace + ":wake:" + backend;
    }
}
