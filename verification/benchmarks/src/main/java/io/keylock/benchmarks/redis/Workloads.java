package io.keylock.benchmarks.redis;

import static java.util.Objects.requireNonNull;

import io.keylock.benchmarks.load.Counters;
import io.keylock.benchmarks.load.Latencies;
import io.keylock.benchmarks.load.Load;
import io.keylock.benchmarks.load.MySqlDatabase;
import io.keylock.benchmarks.load.Outcome;
import io.keylock.benchmarks.redis.Workload.Body;
import io.keylock.testkit.server.RedisServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RAtomicLong;
import org.redisson.api.RedissonClient;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** One turn of each workload. A turn fails if bodies of one key overlapped that must not. */
final class Workloads implements AutoCloseable {
    private static final Duration RAMP_UP = Duration.ofMillis(100);
    private static final String BODY_KEY = "counter-of-the-body";

    /** A turn: its calls a second, its calls, the times from call to body, and each instance's timed calls. */
    record Turn(double rate, Outcome calls, Latencies waits, List<Long> served) {}

    /** A turn of holding: the keys that were lost, and the time that it took to take them all. */
    record Holding(int lost, long takeNanos) {}

    private record Table(MySqlDatabase database, DataSource pool, Counters counters) {}

    private final RedisServer server;
    private final RedissonClient bodyClient;
    private final Map<Subject, List<Instance>> instances = new EnumMap<>(Subject.class);
    private @Nullable Table table;
    private int turns;

    Workloads(RedisServer server) {
        this.server = server;
        bodyClient = Subject.redisson(server.address(), null);
    }

    /** Readies the table for the transactions. Commits do not wait for the disk, which would hide the lock's cost. */
    void use(MySqlDatabase database) throws SQLException {
        database.syncCommits(false);
        table = new Table(database, database.newPool(10), new Counters(database.admin()));
    }

    /** The threads, dealt out evenly to the instances, keep calling. */
    Turn call(Subject subject, Workload workload, Duration time) throws InterruptedException {
        // New keys, so that a lock that one turn strands cannot hold up the next.
        String prefix = "turn" + ++turns + ":";
        List<Instance> used = instances(subject, workload.instances);
        List<Runnable> bodies =
                used.stream().map(instance -> body(instance, workload.body)).toList();
        List<Key> keys = IntStream.range(0, workload.hot ? 1 : workload.threads)
                .mapToObj(id -> new Key(prefix + id))
                .toList();
        List<Latencies> waits =
                Stream.generate(Latencies::new).limit(workload.threads).toList();
        List<LongAdder> served =
                Stream.generate(LongAdder::new).limit(used.size()).toList();

        Load load = Load.repeat(workload.threads, thread -> {
            int instance = thread % used.size();
            Key key = keys.get(thread % keys.size());
            boolean reads = workload == Workload.READERS
                    && ThreadLocalRandom.current().nextInt(100) < Workload.READS_IN_A_HUNDRED;
            int weight = reads ? 1 : workload == Workload.PERMITS ? Key.ROOM / Workload.PERMITS_OF_A_KEY : Key.ROOM;
            long asked = System.nanoTime();
            Runnable body = () -> {
                key.enter(weight);
                try {
                    if (!reads) {
                        waits.get(thread).add(System.nanoTime() - asked);
                    }
                    bodies.get(instance).run();
                } finally {
                    key.leave(weight);
                }
            };
            if (reads) {
                used.get(instance).read(key.name, body);
            } else if (workload.isAsync()) {
                used.get(instance).runAsync(key.name, body).join();
            } else if (workload == Workload.PERMITS) {
                used.get(instance).runWithPermit(key.name, body);
            } else {
                used.get(instance).run(key.name, body);
            }
            served.get(instance).increment();
        });
        Thread.sleep(RAMP_UP.toMillis());
        served.forEach(LongAdder::reset);
        double rate = load.rateOver(time);
        List<Long> shares = served.stream().map(LongAdder::sum).toList();
        Outcome calls = load.finish();

        if (keys.stream().anyMatch(key -> key.overlapped)) {
            throw new IllegalStateException(subject.label() + " let bodies of one key overlap in " + workload.label());
        }
        if (workload.body == Body.TRANSACTION) {
            requireNonNull(table).counters().check(subject.label(), calls);
        }
        Latencies allWaits = new Latencies();
        waits.forEach(allWaits::addAll);
        return new Turn(rate, calls, allWaits, shares);
    }

    /** The commands a call that the server receives for the lock, in a turn whose speed is of no use. */
    double commandsPerCall(Subject subject, Workload workload, Duration time) throws Exception {
        try (CommandCount count = new CommandCount(server, BODY_KEY)) {
            long calls = call(subject, workload, time).calls().acknowledged();
            return (double) count.finish() / calls;
        }
    }

    /** The statements a call that MySQL receives, the body's included. */
    double statementsPerCall(Subject subject, Workload workload, Duration time) throws InterruptedException {
        MySqlDatabase database = requireNonNull(table).database();
        long before = database.statements();
        long calls = call(subject, workload, time).calls().acknowledged();
        return (double) (database.statements() - before) / calls;
    }

    /** One thread holds the keys. A key is lost if another instance can then take it, or if giving it back fails. */
    Holding hold(Subject subject, int keys, Duration lease, Duration time) throws InterruptedException {
        String prefix = "turn" + ++turns + ":";
        Instance rival = instances(subject, 1).get(0);
        try (Instance holder = subject.on(server.address(), lease)) {
            List<Runnable> releases = new ArrayList<>();
            long began = System.nanoTime();
            for (int id = 0; id < keys; id++) {
                releases.add(holder.tryHold(prefix + id).orElseThrow());
            }
            long takeNanos = System.nanoTime() - began;
            Thread.sleep(time.toMillis());

            BitSet lost = new BitSet();
            for (int id = 0; id < keys; id++) {
                int key = id;
                rival.tryHold(prefix + id).ifPresent(release -> {
                    lost.set(key);
                    release.run();
                });
            }
            RuntimeException failure = null;
            for (int id = keys - 1; id >= 0; id--) {
                try {
                    releases.get(id).run();
                } catch (RuntimeException e) {
                    lost.set(id);
                    failure = e;
                }
            }
            if (failure != null) {
                System.err.println(subject.label() + ": giving back a held key failed with " + failure);
            }
            return new Holding(lost.cardinality(), takeNanos);
        }
    }

    @Override
    public void close() {
        instances.values().forEach(own -> own.forEach(Instance::close));
        bodyClient.shutdown();
    }

    private Runnable body(Instance instance, Body body) {
        return switch (body) {
            case EMPTY -> () -> {};
            case ROUND_TRIP -> {
                RAtomicLong counter = bodyClient.getAtomicLong(BODY_KEY);
                yield counter::incrementAndGet;
            }
            case TRANSACTION -> {
                DataSource pool = requireNonNull(table).pool();
                Executor transactions = instance.transactions(new JdbcTransactionManager(pool));
                JdbcTemplate jdbc = new JdbcTemplate(pool);
                yield () -> transactions.execute(() -> Counters.increment(jdbc, 0));
            }
        };
    }

    private List<Instance> instances(Subject subject, int count) {
        List<Instance> own = instances.computeIfAbsent(subject, absent -> new ArrayList<>());
        while (own.size() < count) {
            own.add(subject.on(server.address(), null));
        }
        return List.copyOf(own.subList(0, count));
    }

    /** A key that notices too many bodies inside it. All instances share this JVM, so it sees across them. */
    private static final class Key {
        /** A writer takes it all, a permit its share, and a reader one. */
        static final int ROOM = 1_024;

        final String name;
        private final AtomicInteger inside = new AtomicInteger();
        volatile boolean overlapped;

        Key(String name) {
            this.name = name;
        }

        void enter(int weight) {
            if (inside.addAndGet(weight) > ROOM) {
                overlapped = true;
            }
        }

        void leave(int weight) {
            inside.addAndGet(-weight);
        }
    }
}
