package io.keylock.benchmarks.chart;

import java.util.List;

/** One bar: a workload of a suite, and a peer. */
record Comparison(String group, String label, String suite, String workload, String peer) {

    /** In each group, the peers that KeyLock is behind stand beside those that it is ahead of. */
    static final List<Comparison> ALL = List.of(
            memory("1 thread: counted locks in a map", "one-thread", "counted-map"),
            memory("1 thread: JKeyLockManager", "one-thread", "jkeylockmanager"),
            memory("1 thread: Guava Striped (not exact)", "one-thread", "guava-striped"),
            memory("One key: counted locks in a map", "hot-key", "counted-map"),
            memory("One key: Guava Striped (not exact)", "hot-key", "guava-striped"),
            mysql("One key: JdbcLockRegistry", "hot-key", "jdbc-lock-registry"),
            mysql("Distinct keys: JdbcLockRegistry", "distinct-keys", "jdbc-lock-registry"),
            mysql("One key: bare GET_LOCK (fills the pool)", "hot-key", "get-lock-one-connection"),
            postgresql("One key: JdbcLockRegistry", "hot-key", "jdbc-lock-registry"),
            postgresql("Distinct keys: JdbcLockRegistry", "distinct-keys", "jdbc-lock-registry"),
            postgresql("One key: bare advisory lock (fills the pool)", "hot-key", "advisory-lock-one-connection"),
            redis("1 thread: RLock", "one-thread", "rlock"),
            redis("Distinct keys: RLock", "distinct-keys", "rlock"),
            redis("One key, a round trip: RLock", "hot-round-trip-2", "rlock"),
            redis("One key, empty body: RLock", "hot-empty-2", "rlock"),
            redis("One key, a transaction: RLock", "hot-transaction-2", "rlock"),
            redis("1 thread: RedisLockRegistry", "one-thread", "redis-lock-registry"),
            redis("Distinct keys: RedisLockRegistry", "distinct-keys", "redis-lock-registry"),
            redis("One key, a transaction: RedisLockRegistry", "hot-transaction-2", "redis-lock-registry"),
            bulk("No bad row: a plain batch", "0-bad-of-10000", "plain-batch"),
            bulk("1 duplicate: a savepoint per row", "1-duplicates-of-10000", "savepoint-per-row"),
            bulk("100 duplicates: a savepoint per row", "100-duplicates-of-10000", "savepoint-per-row"),
            bulk("1,000 duplicates: a savepoint per row", "1000-duplicates-of-10000", "savepoint-per-row"));

    private static Comparison memory(String label, String workload, String peer) {
        return new Comparison("In memory", label, "memory", workload, peer);
    }

    private static Comparison mysql(String label, String workload, String peer) {
        return new Comparison("MySQL", label, "mysql", workload, peer);
    }

    private static Comparison postgresql(String label, String workload, String peer) {
        return new Comparison("PostgreSQL", label, "postgresql", workload, peer);
    }

    private static Comparison redis(String label, String workload, String peer) {
        return new Comparison("Redis", label, "redis", workload, peer);
    }

    private static Comparison bulk(String label, String workload, String peer) {
        return new Comparison("Bulk insert of 10,000 rows", label, "bulk", workload, peer);
    }
}
