package io.keylock.jdbc.bulk;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionStatus;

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

    BulkInsertResult run(Connection connection, TransactionStatus transaction, Reports reports) {
        if (toSend.length > 0) {
            send(new Savepoints(connection, transaction, reports));
        }
        return result();
    }

    private void send(Savepoints savepoints) {
        List<R> sent = IntStream.of(toSend).mapToObj(rows::get).toList();
        Search.Attempts attempts = new Search.Attempts() {
            @Override
            public @Nullable Violation block(int from, int to) {
                return savepoints.attempt(() -> insertAll.accept(sent.subList(from, to)));
            }

            @Override
            public @Nullable Violation row(int index) {
                return savepoints.attempt(() -> insertOne.accept(sent.get(index)));
            }
        };
        Search.run(sent.size(), attempts, (violation, index) -> skip(toSend[index], violation));
        savepoints.finish();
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
