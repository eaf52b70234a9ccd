package io.keylock.testkit;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.keylock.EarlierReads;
import io.keylock.HeldKey;
import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One test's two instances and its threads. Only the test's own thread starts threads or changes the settings. */
final class Stage {
    static final String KEY = "order:1";
    static final String OTHER_KEY = "order:2";
    static final String THIRD_KEY = "order:3";

    /** A wait that is meant to run out. */
    static final Duration BRIEFLY = Duration.ofMillis(100);

    /** Far beyond the contract's patience, so that a waiter whom nobody wakes fails instead of finishing late. */
    static final Duration FOR_EVER = Duration.ofHours(1);

    private final KeyLockContract backend;

    /** Null for a backend of one JVM, where one manager plays both instances. */
    private final @Nullable Faults faults;

    private final Set<Thread> earlierThreads = libraryThreads();
    private final List<Task<?>> tasks = new ArrayList<>();
    private final List<Holder> holders = new ArrayList<>();
    private final List<Instance> opened = new ArrayList<>();

    // Replaced only before any other thread has started.
    private Instance home;
    private Instance rival;

    Stage(KeyLockContract backend) {
        this.backend = backend;
        faults = backend instanceof DistributedKeyLockContract distributed ? new Faults(distributed) : null;
        home = open(backend.dataSource(), settings -> settings);
        rival = faults == null ? home : open(faults.backend().rivalDataSource(), settings -> settings);
    }

    /** Replaces both instances with ones whose {@code run} waits this long. */
    void useWaitTimeout(Duration waitTimeout) {
        useSettings(settings -> settings.waitTimeout(waitTimeout));
    }

    /** Replaces both instances with ones that report to one listener. */
    Events listen() {
        Events events = new Events();
        useSettings(settings -> settings.listener(events));
        return events;
    }

    void useSettings(UnaryOperator<KeyLockSettings.Builder> change) {
        home = open(backend.dataSource(), change);
        rival = faults == null ? home : open(faults.backend().rivalDataSource(), change);
    }

    Instance home() {
        return home;
    }

    KeyLockManager locks() {
        return home.locks();
    }

    Instance at(Side side) {
        return side == Side.SAME_MANAGER ? home : rival;
    }

    KeyLockManager locks(Side side) {
        return at(side).locks();
    }

    Faults faults() {
        return Objects.requireNonNull(faults);
    }

    Counter newCounter() {
        return new Counter(home);
    }

    <T> Task<T> start(String role, Supplier<T> work) {
        Task<T> task = new Task<>("contract-" + role + "-" + tasks.size(), work);
        tasks.add(task);
        return task;
    }

    Task<Boolean> start(String role, Runnable work) {
        return start(role, () -> {
            work.run();
            return true;
        });
    }

    /** Starts numbered threads at one moment, on the two instances in turn, and waits for them all. */
    void race(int threads, ObjIntConsumer<Instance> work) {
        Gate go = new Gate();
        List<Task<Boolean>> started = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int number = i;
            started.add(start("racer", () -> {
                go.pass();
                work.accept(number % 2 == 0 ? home : rival, number);
            }));
        }
        go.open();
        started.forEach(Task::join);
    }

    /** Has another thread of the first instance hold the key, until it is told to release it or the test ends. */
    Holder hold(String key) {
        return hold(locks(), key);
    }

    Holder hold(KeyLockManager locks, String key) {
        return holdThrough(body -> locks.run(key, body));
    }

    Holder hold(KeyLockManager locks, LockSpec spec) {
        return holdThrough(body -> locks.call(spec, () -> {
            body.run();
            return true;
        }));
    }

    private Holder holdThrough(Consumer<Runnable> section) {
        Gate inside = new Gate();
        Gate leave = new Gate();
        Task<Boolean> task = start(
                "holder",
                () -> section.accept(() -> {
                    inside.open();
                    leave.passWithin(FOR_EVER);
                }));
        Holder holder = new Holder(task, leave);
        holders.add(holder);
        Patience.until("a free key is granted", () -> inside.isOpen() || task.isDone());
        task.assertRunning();
        return holder;
    }

    /** Starts work that asks for a key which the first instance holds, and returns once it waits. */
    <T> Task<T> startWaiter(Side side, String key, Supplier<T> work) {
        return startWaiter(key, work, side == Side.SAME_MANAGER);
    }

    /** Likewise, saying whether it queues behind a holder of the first instance. */
    <T> Task<T> startWaiter(String key, Supplier<T> work, boolean queuesHere) {
        int before = waiters(key);
        Task<T> task = start("waiter", work);
        if (!queuesHere && faults != null) {
            // A wait inside a server cannot be seen from here. The tests hold wherever the waiter has got to by then.
            task.allow(BRIEFLY);
        } else {
            Patience.until("the waiter is counted", () -> waiters(key) > before || task.isDone());
        }
        task.assertRunning();
        return task;
    }

    /** Starts a waiter that only takes the key and gives it back. */
    Task<Boolean> startWaiter(Side side, String key) {
        return startWaiter(side, key, () -> locks(side).run(key, () -> true));
    }

    void assertBusy(String key) {
        for (Side side : Side.values()) {
            assertFalse(canTake(side, key, Duration.ZERO), () -> "A held key was granted to a thread of the " + side);
        }
    }

    /** The caller keeps whatever it holds meanwhile, so a patient probe proves as much as an instant one. */
    void assertFree(String key) {
        for (Side side : Side.values()) {
            assertTrue(canTake(side, key, Patience.LIMIT.dividedBy(2)), () -> "A free key was refused to the " + side);
        }
    }

    boolean canTake(Side side, String key, Duration wait) {
        return probe(() -> locks(side).tryAcquire(key, wait));
    }

    boolean canTake(Side side, LockSpec spec, Duration wait) {
        return probe(() -> locks(side).tryAcquire(spec.waitAtMost(wait)));
    }

    private boolean probe(Supplier<Optional<KeyLock>> attempt) {
        return start("probe", () -> {
                    Optional<KeyLock> lock = attempt.get();
                    lock.ifPresent(KeyLock::close);
                    return lock.isPresent();
                })
                .result();
    }

    /** Ends the test's threads and managers, and fails if anything outlives them. Every step runs, whatever failed. */
    void clear() {
        boolean interrupted = Thread.interrupted();
        assertAll(
                "Nothing is left behind",
                () -> assertFalse(interrupted, "The test's thread was left interrupted"),
                () -> holders.forEach(Holder::release),
                () -> assertAll(tasks.stream().map(task -> task::stop)),
                () -> opened.forEach(
                        each -> assertEquals(List.of(), each.locks().heldKeys(), "Held keys")),
                () -> assertEquals(Map.of(), TransactionSynchronizationManager.getResourceMap(), "Bound resources"),
                () -> opened.forEach(each -> each.locks().close()),
                () -> Patience.eventually(() -> assertEquals(Set.of(), newLibraryThreads(), "Threads after close()")),
                () -> Patience.eventually(backend::assertNothingLeftInBackend));
    }

    private Instance open(DataSource dataSource, UnaryOperator<KeyLockSettings.Builder> change) {
        // Many tests lock inside a transaction on purpose.
        KeyLockSettings settings = change.apply(
                        KeyLockSettings.builder().waitTimeout(FOR_EVER).earlierReads(EarlierReads.ALLOW))
                .build();
        PlatformTransactionManager transactionManager = backend.newTransactionManager(dataSource);
        Instance instance = new Instance(
                backend.newManager(settings, dataSource),
                backend.newTransactionSection(transactionManager),
                transactionManager,
                new JdbcTemplate(dataSource));
        opened.add(instance);
        return instance;
    }

    int waiters(String key) {
        return locks().heldKeys().stream()
                .filter(held -> held.key().equals(key))
                .mapToInt(HeldKey::waiters)
                .max()
                .orElse(0);
    }

    private Set<Thread> newLibraryThreads() {
        Set<Thread> threads = libraryThreads();
        threads.removeAll(earlierThreads);
        return threads;
    }

    private static Set<Thread> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("keylock-"))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** A thread that stays inside its body. */
    record Holder(Task<Boolean> task, Gate leave) {
        void release() {
            leave.open();
            task.join();
        }
    }
}
