package io.keylock.torture.client;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/** The work under shared locks and permits. Each piece logs what it saw only if its locks are known to have stood. */
final class Members {
    private static final String SERVICE = "service:1";
    private static final LockSpec PERMIT = LockSpec.of(SERVICE).permits(Client.PERMITS);
    private static final int PARTS = 4;
    private static final Duration BETWEEN_TOTALS = Duration.ofMillis(500);
    private static final Duration CALL = Duration.ofMillis(100);

    private final KeyLockManager locks;
    private final JdbcTemplate jdbc;
    private final TransactionSection transactions;
    private int totals;

    Members(KeyLockManager locks, DataSource dataSource) {
        DefaultTransactionDefinition noSnapshot = new DefaultTransactionDefinition();
        noSnapshot.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        this.locks = locks;
        this.jdbc = new JdbcTemplate(dataSource);
        this.transactions = new SpringTransactionSection(new JdbcTransactionManager(dataSource), noSnapshot);
    }

    /** Sums the next branch's balances in several statements, so that a transfer between two of them shows. */
    void total() {
        int first = totals++ * Transfer.BRANCH % Client.ACCOUNTS;
        LockSpec branch = LockSpec.ofAll(IntStream.range(first, first + Transfer.BRANCH)
                        .mapToObj(Bank::keyOf)
                        .toList())
                .shared()
                .waitAtMost(Duration.ofMillis(2L * Transfer.HASTY_MILLIS));
        log(() -> Client.TOTAL + " " + locks.call(branch, () -> transactions.run(() -> sum(first))));
        LockSupport.parkNanos(BETWEEN_TOTALS.toNanos());
    }

    /** The grant came before the first time and is confirmed after the second, so it was out in between. */
    void call() {
        log(() -> locks.call(PERMIT.waitAtMost(Locks.WAIT), () -> {
            long from = System.nanoTime();
            LockSupport.parkNanos(CALL.toNanos());
            long to = System.nanoTime();
            locks.ensureHeld(SERVICE);
            return Client.PERMIT + " " + from + " " + to;
        }));
    }

    KeyLock takePermit(Duration wait) {
        return locks.acquire(PERMIT.waitAtMost(wait));
    }

    private long sum(int first) {
        return IntStream.range(0, PARTS)
                .mapToLong(part -> requireNonNull(jdbc.queryForObject(
                        "SELECT SUM(balance) FROM account WHERE MOD(id, " + PARTS + ") = ? AND id >= ? AND id < ?",
                        Long.class,
                        part,
                        first,
                        first + Transfer.BRANCH)))
                .sum();
    }

    private static void log(Supplier<String> work) {
        try {
            System.out.println(work.get());
        } catch (RuntimeException failure) {
            KeyLocks.requirePromised(failure);
            LockSupport.parkNanos(CALL.toNanos());
        }
    }
}
