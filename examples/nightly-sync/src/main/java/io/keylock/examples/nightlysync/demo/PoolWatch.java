package io.keylock.examples.nightlysync.demo;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Looks at the pool on every borrow, and so misses no peak. */
@Component
class PoolWatch {
    private final AtomicInteger peak = new AtomicInteger();

    PoolWatch(HikariDataSource pool) {
        pool.setMetricsTrackerFactory((name, stats) -> new IMetricsTracker() {
            @Override
            public void recordConnectionAcquiredNanos(long nanos) {
                peak.accumulateAndGet(pool.getHikariPoolMXBean().getActiveConnections(), Math::max);
            }
        });
    }

    /** The most connections in use at once since this was last asked. */
    int takePeak() {
        return peak.getAndSet(0);
    }
}
