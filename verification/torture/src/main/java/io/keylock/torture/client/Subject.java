package io.keylock.torture.client;

import java.util.Locale;

/** How the clients lock. */
public enum Subject {
    /** In one JVM. */
    MEMORY,
    MYSQL,
    POSTGRESQL,
    /** With the fencing recipe. */
    REDIS_FENCED,
    REDIS,
    /** With the accounts in PostgreSQL. */
    REDIS_POSTGRESQL,
    NO_LOCK,
    /** Redisson's own lock, as a hand-written aspect uses it. */
    RLOCK,
    /** On a second connection of the pool. */
    GET_LOCK;

    public boolean usesRedis() {
        return this == REDIS_FENCED || this == REDIS || this == REDIS_POSTGRESQL || this == RLOCK;
    }

    /** Whether it has shared locks and permits. */
    public boolean hasGroups() {
        return this != NO_LOCK && this != RLOCK && this != GET_LOCK;
    }

    /** Whether one of its clients is a Boot application. */
    public boolean hasBoot() {
        return hasGroups() && this != REDIS_FENCED;
    }

    public boolean usesPostgreSql() {
        return this == POSTGRESQL || this == REDIS_POSTGRESQL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
