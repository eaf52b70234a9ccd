package io.keylock.torture.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariPoolMXBean;
import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * Transfers on four threads or more, sums on one and takes permits on two, until it is told to rest or is ended. Its
 * settings are system properties, and its commands lines of its input. Its output is its log: for each transfer an
 * {@link Outcome}, the id, the way and details for a reader, and the words below.
 */
public final class Client {
    public static final int ACCOUNTS = 60;

    /** One for each client. */
    public static final int PERMITS = 3;

    public static final boolean HAS_VIRTUAL_THREADS = Runtime.version().feature() >= 21;

    /** The way of a transfer through {@code @KeyLocked} and JPA. */
    public static final String ANNOTATED = "annotated";

    public static final String INTERRUPT = "INTERRUPT";
    public static final String INTERRUPT_VIRTUAL = "INTERRUPT_VIRTUAL";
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

    static final Duration GRACE = Duration.ofSeconds(30);

    private final @Nullable RedissonClient redisson;
    private final Application application;
    private final @Nullable Members members;
    private final AtomicLong ids;
    private final List<Thread> tellers = new ArrayList<>();
    private final List<Thread> virtualTellers = new ArrayList<>();

    /** A teller may be waiting for a key that only the end of a lease frees. */
    private final Duration patience;

    private volatile boolean resting;

    private Client(Properties given) throws SQLException {
        Subject subject = Subject.valueOf(given.getProperty("subject"));
        Settings settings = Settings.valueOf(given.getProperty("settings"));
        patience = GRACE.plus(settings.longestLease());
        redisson = subject.usesRedis() ? Connections.redisson(given, settings) : null;
        application = Boolean.parseBoolean(given.getProperty("boot"))
                ? BootApplication.start(subject, settings, given, redisson)
                : Application.byHand(subject, settings, given, redisson);
        ids = new AtomicLong(Long.parseLong(given.getProperty("number")) << 32);
        SplittableRandom seeds = new SplittableRandom(Long.parseLong(given.getProperty("seed")) + ids.get());
        Bank annotated = application.annotated();
        if (annotated != null) {
            addTellers(ANNOTATED, annotated, seeds);
        }
        if (annotated == null || subject == Subject.MEMORY) {
            addTellers("code", new JdbcBank(application.locks(), application.dataSource()), seeds);
        }
        members = application.locks() instanceof KeyLocks locks
                ? new Members(locks.manager, application.dataSource())
                : null;
        if (members != null) {
            addTeller("reader", false, members::total);
            addTeller("caller-0", false, members::call);
            addTeller("caller-1", true, members::call);
        }
    }

    /** Which client made a transfer. */
    public static int numberOf(long transferId) {
        return (int) (transferId >> 32);
    }

    public static void main(String[] args) throws IOException, SQLException {
        try {
            Client client = new Client(System.getProperties());
            Runtime.getRuntime().addShutdownHook(new Thread(client::shutDown));
            client.tellers.forEach(Thread::start);
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String command = commands.readLine(); command != null; command = commands.readLine()) {
                if (command.equals(INTERRUPT)) {
                    interrupt(
                            client.tellers.stream()
                                    .filter(teller -> !client.virtualTellers.contains(teller))
                                    .toList(),
                            40);
                } else if (command.equals(INTERRUPT_VIRTUAL)) {
                    interrupt(client.virtualTellers, 12);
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
    static Thread teller(String name, ThreadFactory threads, Runnable work, PrintStream log) {
        Thread teller = threads.newThread(work);
        teller.setName(name);
        teller.setUncaughtExceptionHandler((thread, failure) -> {
            System.getLogger(Client.class.getName()).log(System.Logger.Level.ERROR, name + " died", failure);
            log.println(LEFT + " a teller that died of " + failure.getClass().getName());
        });
        return teller;
    }

    /** One of each: patient or hasty, on a platform thread or a virtual one. */
    private void addTellers(String way, Bank bank, SplittableRandom seeds) {
        for (int i = 0; i < 4; i++) {
            SplittableRandom random = seeds.split();
            boolean hasty = i < 2;
            addTeller(
                    way + "-" + i,
                    i % 2 == 1,
                    () -> transfer(way, bank, Transfer.draw(ids.incrementAndGet(), hasty, random)));
        }
    }

    private void addTeller(String name, boolean virtual, Runnable step) {
        Runnable work = () -> {
            while (!resting) {
                Thread.interrupted();
                step.run();
            }
        };
        if (virtual && HAS_VIRTUAL_THREADS) {
            Thread teller = teller(name, new VirtualThreadTaskExecutor().getVirtualThreadFactory(), work, System.out);
            virtualTellers.add(teller);
            tellers.add(teller);
        } else {
            tellers.add(teller(name, Thread::new, work, System.out));
        }
    }

    private void transfer(String way, Bank bank, Transfer transfer) {
        long start = System.nanoTime();
        AtomicBoolean reachedCommit = new AtomicBoolean();
        Outcome outcome = Outcome.ACKNOWLEDGED;
        String cause = "";
        try {
            bank.transfer(transfer, () -> reachedCommit.set(true));
        } catch (Exception failure) {
            if (application.locks() instanceof KeyLocks) {
                KeyLocks.requirePromised(failure);
            }
            outcome = failure instanceof KeyLockException || !reachedCommit.get() ? Outcome.REFUSED : Outcome.UNKNOWN;
            cause = failure.getClass().getSimpleName() + ": "
                    + String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure)
                                    .getMessage())
                            .replaceAll("\\s+", " ");
        }
        System.out.println(outcome + " " + transfer.id() + " " + way + " " + transfer.from() + ">" + transfer.to()
                + " on " + Thread.currentThread().getName() + " in " + (System.nanoTime() - start) / 1_000_000 + " ms "
                + cause);
        if (outcome != Outcome.ACKNOWLEDGED) {
            LockSupport.parkNanos(20_000_000);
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
                System.getLogger(Client.class.getName()).log(System.Logger.Level.WARNING, "No permit yet", notYet);
                return false;
            }
        });
        try (KeyLock ignored = permit[0]) {
            System.out.println(HOLD);
            commands.readLine();
        }
    }

    private static void interrupt(List<Thread> threads, int times) {
        for (int i = 0; i < times; i++) {
            threads.get(i % threads.size()).interrupt();
            LockSupport.parkNanos(30_000_000L / times);
        }
    }

    private void rest() {
        resting = true;
        tellers.forEach(LockSupport::unpark);
        expect("a transfer that does not end", () -> tellers.stream().noneMatch(Thread::isAlive));
        HikariPoolMXBean state = application.pool().getHikariPoolMXBean();
        expect("a borrowed connection", () -> state == null || state.getActiveConnections() == 0);
    }

    private void shutDown() {
        application.stop().run();
        if (!application.locks().close(patience)) {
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
        application.pool().close();
    }

    private void expect(String otherwiseLeft, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > patience.toNanos()) {
                System.out.println(LEFT + " " + otherwiseLeft);
                return;
            }
            LockSupport.parkNanos(10_000_000);
        }
    }
}
