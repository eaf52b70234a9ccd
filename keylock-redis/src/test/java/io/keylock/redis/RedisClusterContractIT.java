package io.keylock.redis;

import io.keylock.testkit.server.RedisCluster;
import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.misc.RedisURI;

/** The contract on a cluster of three primaries. */
class RedisClusterContractIT extends RedisContract {
    private RedisCluster cluster;

    @Override
    List<RedisServer> startServers() {
        cluster = RedisCluster.start();
        return cluster.nodes();
    }

    @Override
    void connect(Config config, IntUnaryOperator route) {
        config.useClusterServers()
                .addNodeAddress(address(route.applyAsInt(cluster.nodes().get(0).port())))
                .setNatMapper(announced -> new RedisURI(address(route.applyAsInt(announced.getPort()))))
                .setMasterConnectionMinimumIdleSize(2)
                .setSlaveConnectionMinimumIdleSize(0)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(50)));
    }
}
