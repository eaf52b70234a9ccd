package io.keylock.testkit.server;

import java.util.ArrayList;
import java.util.List;

/** A Redis Cluster of three primaries without replicas. It needs a binary of Redis 7 or later: see {@link RedisServer}. */
public final class RedisCluster implements AutoCloseable {

    private static final int NODES = 3;
    private static final int SLOTS = 16_384;

    private final List<RedisServer> nodes = new ArrayList<>();

    private RedisCluster() {}

    /** Starts a cluster and waits until each node knows who serves every slot. */
    public static RedisCluster start() {
        RedisCluster cluster = new RedisCluster();
        try {
            for (int i = 0; i < NODES; i++) {
                cluster.addNode(i);
            }
            cluster.nodes.forEach(node -> node.awaitReply("cluster_state:ok", "CLUSTER", "INFO"));
            return cluster;
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** The primaries, in the order of their slots. */
    public List<RedisServer> nodes() {
        return List.copyOf(nodes);
    }

    /** The {@linkplain RedisServer#address() address} of each node. */
    public List<String> addresses() {
        return nodes.stream().map(RedisServer::address).toList();
    }

    /** Ends all nodes. */
    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }

    private void addNode(int index) {
        // The default, 10000 above the server's port, may be taken or beyond 65535.
        String busPort = Integer.toString(Loopback.freePort());
        RedisServer node = RedisServer.startProcess("--cluster-enabled", "yes", "--cluster-port", busPort);
        List<RedisServer> earlier = nodes();
        nodes.add(node);
        node.command("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(index + 1));
        node.command(
                "CLUSTER",
                "ADDSLOTSRANGE",
                Integer.toString(SLOTS * index / NODES),
                Integer.toString(SLOTS * (index + 1) / NODES - 1));
        earlier.forEach(
                other -> other.command("CLUSTER", "MEET", Loopback.ADDRESS, Integer.toString(node.port()), busPort));
    }
}
