package io.keylock.jdbc;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;

/**
 * What became of the transactions of one attempt at some work. Confined to its thread, where attempts may nest.
 *
 * <p>Only top-level transactions count: one that commits inside another on the same resource, such as an audit
 * record's, is by its own declaration independent of the outcome.
 */
final class Attempt implements AutoCloseable {
    private static final ThreadLocal<@Nullable Attempt> INNERMOST = new ThreadLocal<>();

    private final @Nullable Attempt enclosing = INNERMOST.get();

    /** By resource, the top-level transactions that have begun and whose end has not been reported. */
    private final Map<Object, TransactionExecution> running = new HashMap<>(4);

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

    static void began(TransactionExecution transaction, @Nullable Object resource) {
        for (Attempt attempt = INNERMOST.get(); attempt != null; attempt = attempt.enclosing) {
            if (resource != null) {
                attempt.running.putIfAbsent(resource, transaction);
            } else if (attempt.running.isEmpty()) {
                // Nothing takes back what is done in a resourceless one.
                attempt.mayHaveWritten |= !transaction.isReadOnly();
            }
        }
    }

    static void ended(TransactionExecution transaction, boolean surelyRolledBack) {
        for (Attempt attempt = INNERMOST.get(); attempt != null; attempt = attempt.enclosing) {
            if (attempt.running.values().remove(transaction)) {
                attempt.rolledBack |= surelyRolledBack;
                attempt.mayHaveWritten |= !surelyRolledBack && !transaction.isReadOnly();
            }
        }
    }

    /** Whether it rolled a transaction back, and none of its others can have left anything in the database. */
    boolean wasUndone() {
        return rolledBack && !mayHaveWritten && running.isEmpty();
    }

    @Override
    public void close() {
        INNERMOST.set(enclosing);
    }
}
