package io.keylock.examples.manual.snippets;

import io.keylock.DistributedKeyLockManager;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.TransactionSection;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.SpringTransactionSection;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.redis.RedisLockBackend;
import io.keylock.spring.micrometer.KeyLockMetrics;
import io.keylock.spring.micrometer.KeyLockObservations;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import javax.sql.DataSource;
import org.redisson.api.RedissonClient;
import org.springframework.transaction.PlatformTransactionManager;

/** Managers built without Boot. */
@SuppressWarnings("UnusedVariable") // A page names what the reader goes on with.
final class Wiring {
    void memory(PlatformTransactionManager transactionManager) {
        KeyLockManager locks = new InMemoryKeyLockManager(
                KeyLockSettings.builder().waitTimeout(Duration.ofSeconds(2)).build());
        TransactionSection transactions = new SpringTransactionSection(transactionManager);
    }

    void mysql(DataSource pool) {
        DataSource dataSource = new PinningDataSource(pool); // the transaction manager gets this too
        KeyLockManager locks = new DistributedKeyLockManager(
                MySqlLockBackend.builder(dataSource).build());
    }

    void postgresql(DataSource pool) {
        DataSource dataSource = new PinningDataSource(pool); // the transaction manager gets this too
        KeyLockManager locks = new DistributedKeyLockManager(
                PostgreSqlLockBackend.builder(dataSource).build());
    }

    void redis(RedissonClient redisson) {
        KeyLockManager locks =
                new DistributedKeyLockManager(RedisLockBackend.builder(redisson).build());
    }

    void observed(MeterRegistry meters, ObservationRegistry observations) {
        KeyLockSettings settings = KeyLockSettings.builder()
                .listener(new KeyLockMetrics(meters))
                .listener(new KeyLockObservations(observations))
                .build();
    }
}
