package io.keylock.redis;

import io.keylock.testkit.server.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;

/** The contract on a single server. */
class RedisContractIT extends RedisContract {
    private RedisServer server;

    @Override
    List<RedisServer> startServers() {
        server = RedisServer.start();
        return List.of(server);
    }

    @Override
    void connect(Config config, IntUnaryOperator route) {
        config.useSingleServer()
                .setAddress(address(route.applyAsInt(server.port())))
                .setConnectionMinimumIdleSize(2)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(50)));
    }
}
