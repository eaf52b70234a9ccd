package io.keylock.torture.client;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Properties;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import org.redisson.misc.RedisURI;

/** A client's pool and Redis client, with timeouts short enough for a fault of a second to be noticed. */
final class Connections {

    private Connections() {}

    static HikariDataSource pool(Properties settings) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(settings.getProperty("url"));
        pool.setUsername(settings.getProperty("user"));
        pool.setPassword(settings.getProperty("password"));
        pool.setMaximumPoolSize(10);
        pool.setMinimumIdle(2);
        pool.setConnectionTimeout(1_000);
        pool.setValidationTimeout(500);
        pool.setInitializationFailTimeout(-1);
        return pool;
    }

    /** The sentinels are reached directly, and each server that they name through this client's proxy for it. */
    static RedissonClient redisson(Properties settings) {
        Config config = new Config().setNettyThreads(2).setThreads(2).setLockWatchdogTimeout(Client.LEASE.toMillis());
        config.useSentinelServers()
                .setMasterName(settings.getProperty("master"))
                .addSentinelAddress(settings.getProperty("sentinels").split(",", -1))
                .setNatMapper(uri -> {
                    String proxy = settings.getProperty("proxy." + uri.getPort());
                    return proxy == null ? uri : new RedisURI(uri.getScheme(), uri.getHost(), Integer.parseInt(proxy));
                })
                .setReadMode(ReadMode.MASTER)
                .setScanInterval(250)
                .setMasterConnectionMinimumIdleSize(2)
                .setSlaveConnectionMinimumIdleSize(1)
                .setTimeout(1_000);
        return Redisson.create(config);
    }
}
