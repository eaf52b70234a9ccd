package io.keylock.torture.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.redis.RedisLockBackend;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;

/**
 * Transfers on four threads, sums on one and takes permits on two, until it is told to rest or is ended. Its settings are system properties, and its commands
 * lines of its input. Its output is its log: an {@link Outcome} and an id for each transfer, and the words below.
 */
public final class Client {
    public static final int ACCOUNTS = 40;

    /** One for each client. */
    public static final int PERMITS = 3;

    public static final Duration LEASE = Duration.ofSeconds(1);

    public static final String INTERRUPT = "INTERRUPT";
    /** A command, and the answer once no transfer runs. */
    public static final String REST = "REST";
    /** Begins a line with the sum of all balances. */
    public static final String TOTAL = "TOTAL";

    /** Begins a line with two values of {@link System#nanoTime} between which a permit was held. */
    public static final String PERMIT = "PERMIT";

    /** A command to take a permit and keep it until the next command, and the answer once it has one. */
    public static final String HOLD = "HOLD";

    /** Begins a line that says what was left behind. */
    public static final String LEFT = "LEFT";
    /** The last line of an orderly shutdown. */
    public static final String CLOSED = "CLOSED";

    private static final Duration GRACE = Duration.ofSeconds(20);

    private final HikariDataSource pool;
    private final @Nullable RedissonClient redisson;
    private final Locks locks;
    private final Bank bank;
    private final @Nullable Members members;
    private final AtomicLong ids;
    private final List<Thread> tellers = new ArrayList<>();
    private volatile boolean resting;

    private Client(Properties settings) {
        Subject subject = Subject.valueOf(settings.getProperty("subject"));
        pool = Connections.pool(settings);
        redisson = subject.usesRedis() ? Connections.redisson(settings) : null;
        DataSource dataSource =
                subject == Subject.MYSQL || subject == Subject.POSTGRESQL ? new PinningDataSource(pool) : pool;
        locks = switch (subject) {
            case MYSQL -> new KeyLocks(MySqlLockBackend.builder(dataSource).build(), false);
            case POSTGRESQL ->
                new KeyLocks(PostgreSqlLockBackend.builder(dataSource).build(), false);
            case REDIS_FENCED, REDIS, REDIS_POSTGRESQL ->
                new KeyLocks(
                        RedisLockBackend.builder(requireNonNull(redisson))
                                .lease(LEASE)
                                .build(),
                        subject == Subject.REDIS_FENCED);
            case NO_LOCK -> (keys, work) -> work.run();
            case RLOCK -> new RedissonLocks(requireNonNull(redisson));
            case GET_LOCK -> new SecondConnectionLocks(pool);
        };
        bank = new Bank(locks, dataSource);
        ids = new AtomicLong(Long.parseLong(settings.getProperty("number")) << 32);
        SplittableRandom seeds = new SplittableRandom(Long.parseLong(settings.getProperty("seed")) + ids.get());
        for (int i = 0; i < 4; i++) {
            SplittableRandom random = seeds.split();
            tellers.add(untilRest("teller-" + i, () -> transfer(random)));
        }
        members = subject.hasGroups() ? new Members(((KeyLocks) locks).manager, dataSource) : null;
        if (members != null) {
            tellers.add(untilRest("reader", members::total));
            tellers.add(untilRest("caller-0", members::call));
            tellers.add(untilRest("caller-1", members::call));
        }
    }

    /** Which client made a transfer. */
    public static int numberOf(long transferId) {
        return (int) (transferId >> 32);
    }

    public static void main(String[] args) throws IOException {
        try {
            Client client = new Client(System.getProperties());
            Runtime.getRuntime().addShutdownHook(new Thread(client::shutDown));
            client.tellers.forEach(Thread::start);
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String command = commands.readLine(); command != null; command = commands.readLine()) {
                if (command.equals(INTERRUPT)) {
                    client.interrupt();
                } else if (command.equals(HOLD)) {
                    client.holdPermit(commands);
                } else {
                    client.rest();
                    System.out.println(REST);
                }
            }
        } catch (RuntimeException failure) {
            System.getLogger(Client.class.getName()).log(System.Logger.Level.ERROR, "Could not start", failure);
        }
        // The input ends when the torture has, however that came about.
        Runtime.getRuntime().halt(1);
    }

    /** The other tellers keep a client making progress, so nothing else would show the end of one. */
    static Thread teller(String name, Runnable work, PrintStream log) {
        Thread teller = new Thread(work, name);
        teller.setUncaughtExceptionHandler((thread, failure) -> {
            System.getLogger(Client.class.getName()).log(System.Logger.Level.ERROR, name + " died", failure);
            log.println(LEFT + " a teller that died of " + failure.getClass().getName());
        });
        return teller;
    }

    private Thread untilRest(String name, Runnable step) {
        Runnable work = () -> {
            while (!resting) {
                Thread.interrupted();
                step.run();
            }
        };
        return teller(name, work, System.out);
    }

    private void transfer(SplittableRandom random) {
        int from = random.nextInt(ACCOUNTS);
        int to = (from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
        long id = ids.incrementAndGet();
        Outcome outcome = bank.transfer(id, from, to, random.nextLong(1, 1_000_000));
        System.out.println(outcome + " " + id);
        if (outcome != Outcome.ACKNOWLEDGED) {
            LockSupport.parkNanos(5_000_000);
        }
    }

    private void holdPermit(BufferedReader commands) throws IOException {
        KeyLock[] permit = new KeyLock[1];
        // The pool may still have connections that the last fault has ended.
        expect("a permit that does not come back", () -> {
            try {
                permit[0] = requireNonNull(members).takePermit(Locks.WAIT);
                return true;
            } catch (KeyLockException notYet) {
                return false;
            }
        });
        try (KeyLock ignored = permit[0]) {
            System.out.println(HOLD);
            commands.readLine();
        }
    }

    private void interrupt() {
        for (int i = 0; i < 40; i++) {
            tellers.get(i % tellers.size()).interrupt();
            LockSupport.parkNanos(700_000);
        }
    }

    private void rest() {
        resting = true;
        tellers.forEach(LockSupport::unpark);
        expect("a transfer that does not end", () -> tellers.stream().noneMatch(Thread::isAlive));
        HikariPoolMXBean state = pool.getHikariPoolMXBean();
        expect("a borrowed connection", () -> state == null || state.getActiveConnections() == 0);
    }

    private void shutDown() {
        if (!locks.close(GRACE)) {
            System.out.println(LEFT + " a held key");
        }
        rest();
        expect(
                "a thread of KeyLock's",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("keylock-")));
        System.out.println(CLOSED);
        if (redisson != null) {
            redisson.shutdown();
        }
        pool.close();
    }

    private static void expect(String otherwiseLeft, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > GRACE.toNanos()) {
                System.out.println(LEFT + " " + otherwiseLeft);
                return;
            }
            LockSupport.parkNanos(10_000_000);
        }
    }
}
