package io.keylock.torture.client;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Properties;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import org.redisson.misc.RedisURI;

/** A client's pool and Redis client. */
final class Connections {
    static final int BORROW_MILLIS = 1_000;
    static final int VALIDATION_MILLIS = 500;

    private Connections() {}

    static HikariDataSource pool(Properties given, Settings settings) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(given.getProperty("url"));
        pool.setUsername(given.getProperty("user"));
        pool.setPassword(given.getProperty("password"));
        if (settings == Settings.SHORT) {
            pool.setConnectionTimeout(BORROW_MILLIS);
            pool.setValidationTimeout(VALIDATION_MILLIS);
        }
        return pool;
    }

    /** The sentinels are reached directly, and each server that they name through this client's proxy for it. */
    static RedissonClient redisson(Properties given, Settings settings) {
        Config config = new Config().setNettyThreads(2).setThreads(2);
        if (settings == Settings.SHORT) {
            config.setLockWatchdogTimeout(settings.longestLease().toMillis());
        }
        config.useSentinelServers()
                .setMasterName(given.getProperty("master"))
                .addSentinelAddress(given.getProperty("sentinels").split(",", -1))
                .setNatMapper(uri -> {
                    String proxy = given.getProperty("proxy." + uri.getPort());
                    return proxy == null ? uri : new RedisURI(uri.getScheme(), uri.getHost(), Integer.parseInt(proxy));
                })
                .setReadMode(ReadMode.MASTER)
                .setScanInterval(250)
                .setMasterConnectionMinimumIdleSize(2)
                .setSlaveConnectionMinimumIdleSize(1)
                .setPingConnectionInterval(1_000)
                .setTimeout(1_000);
        return Redisson.create(config);
    }
}
