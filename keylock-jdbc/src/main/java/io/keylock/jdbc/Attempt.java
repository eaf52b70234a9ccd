package io.keylock.jdbc;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;

/**
 * What became of the transactions of one attempt at some work. Confined to its thread, where attempts may nest.
 *
 * <p>Only top-level transactions count: one that commits inside another, such as an audit record's, is by its own
 * declaration independent of the outcome.
 */
final class Attempt implements AutoCloseable {
    private static final ThreadLocal<@Nullable Attempt> INNERMOST = new ThreadLocal<>();

    private final @Nullable Attempt enclosing = INNERMOST.get();

    /** The top-level transaction that has begun and whose end has not been reported. */
    private @Nullable TransactionExecution running;

    private boolean rolledBack;
    private boolean mayHaveWritten;

    private Attempt() {}

    static Attempt start() {
        Attempt attempt = new Attempt();
        INNERMOST.set(attempt);
        return attempt;
    }

    static boolean isRecording() {
        return INNERMOST.get() != null;
    }

    static void began(TransactionExecution transaction, boolean holdsResource) {
        for (Attempt attempt = INNERMOST.get(); attempt != null; attempt = attempt.enclosing) {
            if (attempt.running == null && holdsResource) {
                attempt.running = transaction;
            } else if (attempt.running == null) {
                // Nothing takes back what is done in a resourceless one.
                attempt.mayHaveWritten |= !transaction.isReadOnly();
            }
        }
    }

    static void ended(TransactionExecution transaction, boolean surelyRolledBack) {
        for (Attempt attempt = INNERMOST.get(); attempt != null; attempt = attempt.enclosing) {
            if (attempt.running == transaction) {
                attempt.running = null;
                attempt.rolledBack |= surelyRolledBack;
                attempt.mayHaveWritten |= !surelyRolledBack && !transaction.isReadOnly();
            }
        }
    }

    /** Whether it rolled a transaction back, and none of its others can have left anything in the database. */
    boolean wasUndone() {
        return rolledBack && !mayHaveWritten && running == null;
    }

    @Override
    public void close() {
        INNERMOST.set(enclosing);
    }
}
