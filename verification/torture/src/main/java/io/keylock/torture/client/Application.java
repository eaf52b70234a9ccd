package io.keylock.torture.client;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.redis.RedisLockBackend;
import io.keylock.spi.LockBackend;
import java.time.Duration;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * What a client works with.
 *
 * @param annotated only a Boot application has one
 * @param stop shuts the locks down while threads still ask for keys
 */
record Application(
        HikariDataSource pool,
        DataSource dataSource,
        Locks locks,
        @Nullable Bank annotated,
        Runnable stop) {

    static Application byHand(Subject subject, Settings settings, Properties given, @Nullable RedissonClient redisson) {
        HikariDataSource pool = Connections.pool(given, settings);
        DataSource dataSource =
                subject == Subject.MYSQL || subject == Subject.POSTGRESQL ? new PinningDataSource(pool) : pool;
        Locks locks = switch (subject) {
            case NO_LOCK -> (keys, hasty, work) -> work.run();
            case RLOCK -> new RedissonLocks(requireNonNull(redisson));
            case GET_LOCK -> new SecondConnectionLocks(pool);
            default -> {
                KeyLockSettings.Builder manager = KeyLockSettings.builder();
                if (settings == Settings.SHORT) {
                    manager.waitTimeout(Locks.WAIT);
                }
                yield new KeyLocks(
                        new DistributedKeyLockManager(
                                backend(subject, settings, dataSource, redisson), manager.build()),
                        subject == Subject.REDIS_FENCED);
            }
        };
        return new Application(pool, dataSource, locks, null, () -> locks.close(Client.GRACE));
    }

    private static LockBackend backend(
            Subject subject, Settings settings, DataSource dataSource, @Nullable RedissonClient redisson) {
        boolean asItComes = settings == Settings.DEFAULT;
        Duration lease = settings.longestLease();
        if (redisson != null) {
            var redis = RedisLockBackend.builder(redisson);
            return (asItComes ? redis : redis.lease(lease).guardLease(lease)).build();
        }
        if (subject == Subject.POSTGRESQL) {
            var postgreSql = PostgreSqlLockBackend.builder(dataSource);
            return (asItComes ? postgreSql : postgreSql.lease(lease)).build();
        }
        var mySql = MySqlLockBackend.builder(dataSource);
        return (asItComes ? mySql : mySql.lease(lease)).build();
    }
}
