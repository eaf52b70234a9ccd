package io.keylock.jdbc.bulk;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What became of one call's rows. It holds once the caller's transaction commits. Its text has no row's values. */
public final class BulkInsertResult {
    private static final int SAMPLES = 5;

    private final String entity;
    private final int insertedCount;
    private final List<SkippedRow> skipped;

    BulkInsertResult(String entity, int insertedCount, List<SkippedRow> skipped) {
        this.entity = entity;
        this.insertedCount = insertedCount;
        this.skipped = List.copyOf(skipped);
    }

    /** What the caller called the rows. */
    public String entity() {
        return entity;
    }

    /** How many rows were inserted. */
    public int insertedCount() {
        return insertedCount;
    }

    /** Whether any row was skipped. */
    public boolean hasSkipped() {
        return !skipped.isEmpty();
    }

    /** How many rows were skipped. */
    public int skippedCount() {
        return skipped.size();
    }

    /** How many were skipped for each reason that occurred. */
    public Map<SkipReason, Integer> skippedByReason() {
        Map<SkipReason, Integer> counts = new EnumMap<>(SkipReason.class);
        skipped.forEach(row -> counts.merge(row.reason(), 1, Integer::sum));
        return Collections.unmodifiableMap(counts);
    }

    /** The first five skipped rows, each as a line that may be logged. */
    public List<String> skippedSamples() {
        return skipped.stream().limit(SAMPLES).map(SkippedRow::toString).toList();
    }

    /** Every skipped row, in the order given. */
    public List<SkippedRow> skippedRows() {
        return skipped;
    }

    @Override
    public String toString() {
        return Masks.oneLine(entity) + ": " + insertedCount + " inserted, " + skippedSummary();
    }

    String skippedSummary() {
        return skippedCount() + " skipped"
                + (hasSkipped() ? " " + skippedByReason() + ", such as " + skippedSamples() : "");
    }
}
