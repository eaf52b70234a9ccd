package io.keylock.torture.client;

import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockException;
import io.keylock.KeyLockLostException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Transfers by plain read-then-write, so that any overlap loses an update. */
final class Bank {
    private final Locks locks;
    private final JdbcTemplate jdbc;
    private final TransactionSection transactions;

    /** {@code moves} is written back like the balance and never compared. It lets the audit count lost updates. */
    private record Account(long balance, long moves) {}

    Bank(Locks locks, DataSource dataSource) {
        this.locks = locks;
        this.jdbc = new JdbcTemplate(dataSource);
        this.transactions = new SpringTransactionSection(new JdbcTransactionManager(dataSource));
    }

    Outcome transfer(long id, int from, int to, long amount) {
        List<String> keys = Stream.of(from, to).map(Bank::keyOf).sorted().toList();
        AtomicBoolean reachedCommit = new AtomicBoolean();
        try {
            locks.run(
                    keys,
                    () -> transactions.run(() -> {
                        move(id, from, to, amount);
                        reachedCommit.set(true);
                    }));
            return Outcome.ACKNOWLEDGED;
        } catch (Exception failure) {
            if (locks instanceof KeyLocks) {
                KeyLocks.requirePromised(failure);
            }
            return failure instanceof KeyLockException || !reachedCommit.get() ? Outcome.REFUSED : Outcome.UNKNOWN;
        }
    }

    private void move(long id, int from, int to, long amount) {
        // In the order of the ids, so that the database sees no cycle.
        List<Integer> ids = List.of(Math.min(from, to), Math.max(from, to));
        ids.forEach(this::stamp);
        List<Account> accounts = ids.stream().map(this::read).toList();
        jdbc.update("INSERT INTO transfer VALUES (?, ?, ?, ?, ?, ?)", id, from, to, amount, tokenOf(from), tokenOf(to));
        for (int i = 0; i < 2; i++) {
            jdbc.update(
                    "UPDATE account SET balance = ?, moves = ? WHERE id = ?",
                    accounts.get(i).balance() + (ids.get(i) == from ? -amount : amount),
                    accounts.get(i).moves() + 1,
                    ids.get(i));
        }
    }

    private void stamp(int id) {
        locks.token(keyOf(id))
                .ifPresent(
                        token -> jdbc.update("UPDATE account SET fence = GREATEST(fence, ?) WHERE id = ?", token, id));
    }

    private Account read(int id) {
        return requireNonNull(jdbc.queryForObject(
                "SELECT balance, moves, fence FROM account WHERE id = ?",
                (row, index) -> {
                    long fence = row.getLong(3);
                    if (locks.token(keyOf(id)).orElse(fence) != fence) {
                        throw new KeyLockLostException("A later holder has written to this account");
                    }
                    return new Account(row.getLong(1), row.getLong(2));
                },
                id));
    }

    private @Nullable Long tokenOf(int account) {
        OptionalLong token = locks.token(keyOf(account));
        return token.isPresent() ? token.getAsLong() : null;
    }

    static String keyOf(int account) {
        return "account:" + account;
    }
}
