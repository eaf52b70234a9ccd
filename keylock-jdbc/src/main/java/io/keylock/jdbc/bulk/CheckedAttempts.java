package io.keylock.jdbc.bulk;

import io.keylock.jdbc.dialect.Inserts;
import io.keylock.jdbc.transaction.Causes;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks under savepoints, and fails if one writes nothing for rows that it gets again. Some data layers
 * remember that a row was stored, and do not hear of the rollback.
 *
 * <p>Counting writes is slow, so it ends once a callback has written anew a row that was surely undone: the first of a
 * block, sent alone so that no other row's write can stand in for it.
 */
final class CheckedAttempts<R> implements BadRowSearch.Attempts {
    private final List<R> rows;
    private final Savepoints savepoints;
    private final Inserts inserts;
    private final Callback all;
    private final Callback one;
    private final BitSet sent = new BitSet();
    private final BitSet sentFirst = new BitSet();

    /** The row that went in alone ahead of its block. It stays if the rest fails, and later attempts leave it out. */
    private int sentAhead = -1;

    /** A callback's latest. It may quote a row. */
    private @Nullable RuntimeException lastFailure;

    private final class Callback {
        final Consumer<List<R>> insert;
        boolean writesAgain;

        Callback(Consumer<List<R>> insert) {
            this.insert = insert;
        }
    }

    CheckedAttempts(
            List<R> rows, Consumer<List<R>> insertAll, Consumer<R> insertOne, Savepoints savepoints, Inserts inserts) {
        this.rows = rows;
        this.savepoints = savepoints;
        this.inserts = inserts;
        this.all = new Callback(insertAll);
        this.one = new Callback(single -> insertOne.accept(single.get(0)));
    }

    @Override
    public @Nullable Violation block(int from, int to) {
        return attempt(all, from, to);
    }

    @Override
    public @Nullable Violation row(int index) {
        return attempt(one, index, index + 1);
    }

    void undoAll() {
        savepoints.undoAll();
        sentAhead = -1;
    }

    /** With no row standing. Its reads are undone too, so that the caller gets neither their snapshot nor their locks. */
    BitSet forecast(String constraint) {
        BitSet likely = new BitSet();
        List<SQLException> refusals = lastFailure == null ? List.of() : Causes.sql(lastFailure);
        savepoints.attempt(
                () -> likely.or(inserts.forecast(constraint, refusals, columns -> RecordValues.in(rows, columns))));
        undoAll();
        return likely;
    }

    private @Nullable Violation attempt(Callback callback, int from, int to) {
        if (from != sentAhead && !callback.writesAgain && sentFirst.get(from)) {
            Violation violation = send(callback, from, from + 1);
            if (violation != null) {
                return violation;
            }
            callback.writesAgain = true;
            sentAhead = from;
        }
        if (from != sentAhead) {
            return send(callback, from, to);
        }
        Violation ofTheRest = from + 1 < to ? send(callback, from + 1, to) : null;
        return ofTheRest == null || ofTheRest.row() == 0
                ? ofTheRest
                : new Violation(ofTheRest.reason(), ofTheRest.subject(), ofTheRest.row() + 1);
    }

    private @Nullable Violation send(Callback callback, int from, int to) {
        return savepoints.attempt(() -> {
            boolean checked = !callback.writesAgain && !sent.get(from, to).isEmpty();
            sent.set(from, to);
            sentFirst.set(from);
            long before = checked ? inserts.writes() : 0;
            try {
                callback.insert.accept(rows.subList(from, to));
            } catch (RuntimeException failure) {
                lastFailure = failure;
                throw failure;
            }
            if (checked) {
                savepoints.flush();
                if (inserts.writes() == before) {
                    throw new IllegalStateException(
                            "A callback wrote nothing for rows that it got again after a rollback,"
                                    + " so they would be lost. jOOQ's record.store() does that, since the record remembers being"
                                    + " stored. Create such records or entities inside the callback, and write every row that it gets.");
                }
            }
        });
    }
}
