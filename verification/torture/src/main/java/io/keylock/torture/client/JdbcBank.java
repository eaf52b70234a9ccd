package io.keylock.torture.client;

import static io.keylock.torture.client.Bank.keyOf;
import static java.util.Objects.requireNonNull;

import io.keylock.KeyLockLostException;
import io.keylock.TransactionSection;
import io.keylock.jdbc.SpringTransactionSection;
import java.util.List;
import java.util.OptionalLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;

/** Takes its locks in code. */
final class JdbcBank implements Bank {
    private final Locks locks;
    private final JdbcTemplate jdbc;
    private final TransactionSection transactions;

    /** {@code moves} is written back like the balance and never compared. It lets the audit count lost updates. */
    private record Account(long balance, long moves) {}

    JdbcBank(Locks locks, DataSource dataSource) {
        this.locks = locks;
        this.jdbc = new JdbcTemplate(dataSource);
        this.transactions = new SpringTransactionSection(new JdbcTransactionManager(dataSource));
    }

    @Override
    public void transfer(Transfer transfer, Runnable beforeCommit) throws Exception {
        List<String> keys =
                transfer.accounts().stream().map(Bank::keyOf).sorted().toList();
        locks.run(
                keys,
                transfer.hasty(),
                () -> transactions.run(() -> {
                    move(transfer);
                    beforeCommit.run();
                }));
    }

    private void move(Transfer transfer) {
        List<Integer> ids = transfer.accounts();
        ids.forEach(this::stamp);
        List<Account> accounts = ids.stream().map(this::read).toList();
        transfer.doWork();
        jdbc.update(
                "INSERT INTO transfer VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                transfer.id(),
                transfer.from(),
                transfer.to(),
                transfer.amount(),
                tokenOf(transfer.from()),
                tokenOf(transfer.to()),
                accounts.get(ids.indexOf(transfer.from())).moves(),
                accounts.get(ids.indexOf(transfer.to())).moves());
        for (int i = 0; i < 2; i++) {
            jdbc.update(
                    "UPDATE account SET balance = ?, moves = ? WHERE id = ?",
                    accounts.get(i).balance() + transfer.changeOf(ids.get(i)),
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
}
