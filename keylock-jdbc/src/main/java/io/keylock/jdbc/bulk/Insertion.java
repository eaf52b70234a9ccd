package io.keylock.jdbc.bulk;

import static java.util.Objects.requireNonNull;

import io.keylock.jdbc.dialect.Inserts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call's rows, and which of them were skipped. */
final class Insertion<R> {
    private final String entity;
    private final List<R> rows;
    private final Consumer<List<R>> insertAll;
    private final Consumer<R> insertOne;
    private final Function<R, String> maskedKeyOf;
    private final int maxSkipped;
    private final List<SkippedRow> skipped = new ArrayList<>();

    /** The indexes of the rows to send. */
    private int[] toSend;

    Insertion(
            String entity,
            List<R> rows,
            Consumer<List<R>> insertAll,
            Consumer<R> insertOne,
            Function<R, String> maskedKeyOf,
            int maxSkipped) {
        if (requireNonNull(entity, "entity").isBlank()) {
            throw new IllegalArgumentException("The entity names the rows in logs and metrics, and must not be blank");
        }
        this.entity = entity;
        this.rows = new ArrayList<>(requireNonNull(rows, "rows"));
        if (this.rows.contains(null)) {
            throw new IllegalArgumentException("Row " + this.rows.indexOf(null) + " is null");
        }
        this.insertAll = requireNonNull(insertAll, "insertAll");
        this.insertOne = requireNonNull(insertOne, "insertOne");
        this.maskedKeyOf = maskedKeyOf;
        this.maxSkipped = maxSkipped;
        this.toSend = IntStream.range(0, this.rows.size()).toArray();
    }

    List<R> rows() {
        return rows;
    }

    void reject(Function<R, @Nullable Violation> check) {
        IntStream.Builder kept = IntStream.builder();
        for (int index : toSend) {
            Violation violation = check.apply(rows.get(index));
            if (violation == null) {
                kept.add(index);
            } else {
                skip(index, violation);
            }
        }
        toSend = kept.build().toArray();
    }

    BulkInsertResult run(Savepoints savepoints, Inserts inserts, Inserts.Undo harmless) {
        List<R> sent = IntStream.of(toSend).mapToObj(rows::get).toList();
        CheckedAttempts<R> attempts = new CheckedAttempts<>(sent, insertAll, insertOne, savepoints, inserts);
        Inserts.Undo undo = JooqRecords.areInReach(sent, List.of(insertAll, insertOne)) ? Inserts.Undo.NONE : harmless;
        if (undo == Inserts.Undo.ANY) {
            if (inserts.hasSubtransactions() && areImmutable(sent)) {
                savepoints.mergeSubtransactions();
            }
            search(attempts, savepoints);
        } else {
            int settled = undo == Inserts.Undo.WHOLE_CALL ? insertLeadingBlocks(sent, attempts) : 0;
            for (int index = settled; index < sent.size(); index++) {
                Violation violation = attempts.row(index);
                if (violation != null) {
                    skip(toSend[index], violation);
                }
            }
        }
        savepoints.finish();
        return result();
    }

    private void search(CheckedAttempts<R> attempts, Savepoints savepoints) {
        int rejected = skipped.size();
        NavigableMap<Integer, Violation> postponed = new TreeMap<>();
        try {
            BadRowSearch.run(toSend.length, attempts, (violation, index) -> {
                if (violation.reason() == SkipReason.FOREIGN_KEY && savepoints.failedOnlyLate()) {
                    postponed.put(index, violation);
                } else {
                    skip(toSend[index], violation);
                }
            });
            sendAgain(postponed, attempts);
            postponed.forEach((index, violation) -> skip(toSend[index], violation));
        } catch (Savepoints.Overtaken overtaken) {
            // This also ends the merging, so it happens once.
            attempts.undoAll();
            skipped.subList(rejected, skipped.size()).clear();
            search(attempts, savepoints);
        }
    }

    /** A deferred foreign key may point to a later row. Going back and forth settles a chain in either order at once. */
    private static void sendAgain(NavigableMap<Integer, Violation> postponed, CheckedAttempts<?> attempts) {
        NavigableMap<Integer, Violation> left = postponed.descendingMap();
        while (left.keySet().removeIf(index -> attempts.row(index) == null)) {
            left = left.descendingMap();
        }
    }

    /**
     * Whether callbacks that succeeded may be undone. Any row but a record may by then hold a generated id, and be taken
     * for a stored one.
     */
    private static boolean areImmutable(List<?> rows) {
        return rows.stream().allMatch(Record.class::isInstance);
    }

    /** Returns how many rows it settled. */
    private int insertLeadingBlocks(List<R> sent, CheckedAttempts<R> attempts) {
        if (!areImmutable(sent)) {
            int end = Math.min(sent.size(), BadRowSearch.LARGEST_BLOCK);
            return attempts.block(0, end) == null ? end : 0;
        }
        Map<Integer, Violation> refused =
                new Rehearsal(sent.size(), attempts, attempts::undoAll, attempts::forecast).insert();
        if (refused == null) {
            return 0;
        }
        new TreeMap<>(refused).forEach((index, violation) -> skip(toSend[index], violation));
        return sent.size();
    }

    private void skip(int index, Violation violation) {
        R row = rows.get(index);
        skipped.add(new SkippedRow(index, row, violation, maskedKeyOf.apply(row)));
        if (skipped.size() > maxSkipped) {
            throw new TooManySkippedRowsException(
                    "Stopped inserting " + rows.size() + " rows of " + Masks.oneLine(entity)
                            + " at " + result().skippedSummary() + ": the limit is " + maxSkipped
                            + ". The transaction will roll"
                            + " back. Check whether the source's format has changed, or raise the limit"
                            + " (keylock.bulk-insert.max-skipped-rows).");
        }
    }

    private BulkInsertResult result() {
        skipped.sort(Comparator.comparingInt(SkippedRow::index));
        return new BulkInsertResult(entity, rows.size() - skipped.size(), skipped);
    }
}
