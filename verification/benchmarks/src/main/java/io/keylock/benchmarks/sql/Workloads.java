package io.keylock.benchmarks.sql;

import io.keylock.benchmarks.load.Counters;
import io.keylock.benchmarks.load.Database;
import io.keylock.benchmarks.load.Load;
import io.keylock.benchmarks.load.Outcome;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** One turn of each workload. Every turn ends with a check of the counters. */
final class Workloads {
    private static final int POOL = 10;
    private static final Duration RAMP_UP = Duration.ofMillis(100);
    private static final Duration QUERY_PAUSE = Duration.ofMillis(1);

    /** A turn of one thread: its calls a second, its calls, and the statements that the server counted, if any. */
    record Alone(double rate, Outcome calls, long statements) {}

    /** A turn of many threads: their calls a second, their calls, and the other queries made meanwhile. */
    record Crowd(double rate, Outcome calls, Outcome queries) {}

    /** A turn of waiting: the calls, the other queries meanwhile, and the time from the release to the last call's end. */
    record Waiting(Outcome calls, Outcome queries, long drainNanos) {}

    private final Product product;
    private final Database database;
    private final DataSource pool;
    private final DataSource otherPool;
    private final Counters counters;
    private final Map<Subject, Instance> instances = new EnumMap<>(Subject.class);

    Workloads(Product product, Database database) throws SQLException {
        this.product = product;
        this.database = database;
        pool = database.newPool(POOL);
        otherPool = database.newPool(1);
        counters = new Counters(database.admin());
        new ResourceDatabasePopulator(new ClassPathResource(product.registrySchema())).execute(otherPool);
    }

    /** One thread takes the keys in turn. */
    Alone alone(Subject subject, Duration time) throws InterruptedException {
        Instance instance = instance(subject);
        int[] made = {0};
        OptionalLong before = database.statementsIfCounted();
        Load load = Load.repeat(1, thread -> instance.increment(made[0]++ % Counters.KEYS.size()));
        double rate = load.rateOver(time);
        Outcome calls = load.finish();
        long statements = before.isEmpty() ? 0 : database.statementsIfCounted().orElseThrow() - before.getAsLong() - 1;
        counters.check(subject.label(product), calls);
        return new Alone(rate, calls, statements);
    }

    /** Each thread keeps calling on the counter that its number maps to. */
    Crowd crowd(Subject subject, int threads, IntUnaryOperator counter, Duration time) throws InterruptedException {
        Instance instance = instance(subject);
        Load load = Load.repeat(threads, thread -> instance.increment(counter.applyAsInt(thread)));
        Thread.sleep(RAMP_UP.toMillis());
        Load queries = otherQueries();
        double rate = load.rateOver(time);
        queries.stop();
        Outcome calls = load.finish();
        counters.check(subject.label(product), calls);
        return new Crowd(rate, calls, queries.finish());
    }

    /** A thread for each key waits while another instance holds them all, and makes its call once they are free. */
    Waiting waitForOtherInstance(Subject subject, Duration time) throws Exception {
        Instance instance = instance(subject);
        Load load;
        Load queries;
        long released;
        try (AutoCloseable held = subject.on(product, otherPool).hold(Counters.KEYS)) {
            load = Load.once(Counters.KEYS.size(), instance::increment);
            queries = otherQueries();
            if (load.rateOver(time) > 0) {
                throw new IllegalStateException(
                        subject.label(product) + " ran a call on a key that another instance held");
            }
            queries.stop();
            released = System.nanoTime();
        }
        Outcome calls = load.finish();
        long drainNanos = System.nanoTime() - released;
        counters.check(subject.label(product), calls);
        return new Waiting(calls, queries.finish(), drainNanos);
    }

    /** The other queries, with nothing else going on. */
    Outcome idle(Duration time) throws InterruptedException {
        Load queries = otherQueries();
        Thread.sleep(time.toMillis());
        return queries.finish();
    }

    private Load otherQueries() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        return Load.probe(QUERY_PAUSE, thread -> Counters.readUnrelated(jdbc));
    }

    private Instance instance(Subject subject) {
        return instances.computeIfAbsent(subject, absent -> absent.on(product, pool));
    }
}
