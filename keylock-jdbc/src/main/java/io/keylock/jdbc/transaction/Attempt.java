package io.keylock.jdbc.transaction;

import io.keylock.jdbc.dialect.Dialects;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;

/** What became of the transactions of one attempt at some work. Confined to its thread, where attempts may nest. */
public final class Attempt implements AutoCloseable {
    final @Nullable Attempt enclosing;
    private final Consumer<@Nullable Attempt> makeCurrent;

    /** The transactions that have begun and whose end has not been reported. */
    private final List<TransactionExecution> running = new ArrayList<>(2);

    private boolean rolledBack;
    private boolean mayHaveWritten;

    /** The server has answered the latest transaction's COMMIT with an error, which the attempt's failure will show. */
    private boolean commitFailed;

    Attempt(@Nullable Attempt enclosing, Consumer<@Nullable Attempt> makeCurrent) {
        this.enclosing = enclosing;
        this.makeCurrent = makeCurrent;
    }

    void began(TransactionExecution transaction, boolean canBeUndone) {
        mayHaveWritten |= commitFailed;
        if (canBeUndone) {
            running.add(transaction);
        } else {
            // Nothing takes back what is done in a resourceless one, or shows how an unsynchronized one ended.
            mayHaveWritten |= !transaction.isReadOnly();
        }
    }

    void ended(TransactionExecution transaction, boolean surelyRolledBack) {
        if (running.remove(transaction)) {
            rolledBack |= surelyRolledBack;
            mayHaveWritten |= !surelyRolledBack && !transaction.isReadOnly();
        }
    }

    void commitFailed(TransactionExecution transaction) {
        if (running.remove(transaction)) {
            mayHaveWritten |= commitFailed;
            commitFailed = true;
        }
    }

    void partlyCommitted() {
        mayHaveWritten = true;
    }

    /** Whether it rolled a transaction back, and none of its others can have left anything behind. */
    public boolean wasUndone(Throwable failure) {
        boolean undone = commitFailed ? Causes.sql(failure).stream().anyMatch(Dialects::isLockConflict) : rolledBack;
        return undone && !mayHaveWritten && running.isEmpty();
    }

    @Override
    public void close() {
        makeCurrent.accept(enclosing);
    }
}
