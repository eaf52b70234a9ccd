package io.keylock.torture.client;

import com.zaxxer.hikari.HikariDataSource;
import io.keylock.KeyLockManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;

/** Boot makes the pool, JPA, the transaction manager and KeyLock's beans. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@Import(JpaBank.class)
final class BootApplication {

    private BootApplication() {}

    static Application start(Subject subject, Settings settings, Properties given, @Nullable RedissonClient redisson)
            throws SQLException {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(BootApplication.class)
                .properties(properties(subject, settings, given))
                .initializers((GenericApplicationContext beans) -> {
                    if (redisson != null) {
                        beans.registerBean(RedissonClient.class, () -> redisson);
                    }
                })
                // The output is the client's log, and the client's own hook closes the context.
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .run();
        DataSource dataSource = context.getBean(DataSource.class);
        JpaBank bank = context.getBean(JpaBank.class);
        return new Application(
                dataSource.unwrap(HikariDataSource.class),
                dataSource,
                new KeyLocks(context.getBean(KeyLockManager.class), false),
                (transfer, beforeCommit) -> {
                    if (transfer.hasty()) {
                        bank.transferHastily(transfer, beforeCommit);
                    } else {
                        bank.transfer(transfer, beforeCommit);
                    }
                },
                context::close);
    }

    private static Map<String, Object> properties(Subject subject, Settings settings, Properties given) {
        Map<String, Object> properties = new HashMap<>();
        properties.put("keylock.backend", subject.usesRedis() ? "redis" : subject.toString());
        properties.put("spring.datasource.url", given.getProperty("url"));
        properties.put("spring.datasource.username", given.getProperty("user"));
        properties.put("spring.datasource.password", given.getProperty("password"));
        if (settings == Settings.SHORT) {
            for (String lease : new String[] {"mysql.lease", "postgresql.lease", "redis.lease", "redis.guard-lease"}) {
                properties.put("keylock." + lease, settings.longestLease().toString());
            }
            properties.put("keylock.wait-timeout", Locks.WAIT.toString());
            properties.put("spring.datasource.hikari.connection-timeout", Connections.BORROW_MILLIS);
            properties.put("spring.datasource.hikari.validation-timeout", Connections.VALIDATION_MILLIS);
        }
        return properties;
    }
}
