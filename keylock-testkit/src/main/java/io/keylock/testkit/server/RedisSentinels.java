package io.keylock.testkit.server;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A primary, its replica and three sentinels that give a server up after two seconds. It needs a binary: see {@link
 * RedisServer}.
 */
public final class RedisSentinels implements AutoCloseable {

    private static final String NAME = "keylock";
    private static final int SENTINELS = 3;
    private static final String CONFIGURATION = """
            sentinel monitor %1$s %2$s %3$d 2
            sentinel down-after-milliseconds %1$s 2000
            sentinel failover-timeout %1$s 4000
            """;

    /** The primary, then the replica. */
    private final List<RedisServer> servers = new ArrayList<>();

    private final List<RedisServer> sentinels = new ArrayList<>();

    private RedisSentinels() {}

    /** Starts all five and waits until they are ready for a failover. */
    public static RedisSentinels start() {
        RedisSentinels group = new RedisSentinels();
        try {
            group.startAll();
            return group;
        } catch (RuntimeException e) {
            group.close();
            throw e;
        }
    }

    /** The name under which the sentinels know the primary. */
    public String masterName() {
        return NAME;
    }

    /** The {@linkplain RedisServer#address() address} of each sentinel. */
    public List<String> addresses() {
        return sentinels.stream().map(RedisServer::address).toList();
    }

    /** The current primary. During {@link #failOver()}, this waits for the new one. */
    public synchronized RedisServer primary() {
        return servers.get(0);
    }

    /** The current replica. */
    public synchronized RedisServer replica() {
        return servers.get(1);
    }

    /** Kills the primary, waits until every sentinel names the replica, and brings the old primary back as a replica. */
    public synchronized void failOver() {
        primary().kill();
        Collections.swap(servers, 0, 1);
        String promoted = Loopback.ADDRESS + "\n" + primary().port();
        sentinels.forEach(sentinel -> sentinel.awaitReply(promoted, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME));
        replica().restartAsReplicaOf(primary());
        awaitReadiness();
    }

    /** Ends the sentinels and both servers. */
    @Override
    public synchronized void close() {
        sentinels.forEach(RedisServer::close);
        servers.forEach(RedisServer::close);
    }

    private void startAll() {
        servers.add(RedisServer.startProcess());
        servers.add(primary().startReplica());
        for (int i = 0; i < SENTINELS; i++) {
            sentinels.add(RedisServer.startSentinel(
                    CONFIGURATION.formatted(NAME, Loopback.ADDRESS, primary().port())));
        }
        awaitReadiness();
    }

    private void awaitReadiness() {
        for (RedisServer sentinel : sentinels) {
            sentinel.awaitReply("num-other-sentinels\n" + (SENTINELS - 1), "SENTINEL", "MASTER", NAME);
            sentinel.awaitReply("port\n" + replica().port() + "\n", "SENTINEL", "REPLICAS", NAME);
            sentinel.awaitReply("flags\nslave\n", "SENTINEL", "REPLICAS", NAME);
            sentinel.awaitReply("master-link-status\nok", "SENTINEL", "REPLICAS", NAME);
        }
    }
}
