package io.keylock.redis;

import static java.util.stream.Collectors.toMap;

import io.keylock.testkit.server.RedisCluster;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;

/** The contract on a cluster of three primaries. */
class RedisClusterContractIT extends RedisContract {
    private RedisCluster cluster;

    @Override
    List<RedisServer> startServers() {
        cluster = RedisCluster.start();
        return cluster.nodes();
    }

    @Override
    @SuppressWarnings("deprecation") // Redisson 4 moved NatMapper, and these classes run on it too.
    void connect(Config config, IntUnaryOperator route) {
        Map<String, String> routes = cluster.nodes().stream()
                .map(RedisServer::port)
                .collect(toMap(port -> "127.0.0.1:" + port, port -> "127.0.0.1:" + route.applyAsInt(port)));
        config.useClusterServers()
                .addNodeAddress(address(route.applyAsInt(cluster.nodes().get(0).port())))
                .setNatMap(routes)
                .setMasterConnectionMinimumIdleSize(2)
                .setSlaveConnectionMinimumIdleSize(0)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(50)));
    }
}
