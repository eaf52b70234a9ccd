package io.keylock.jdbc.bulk;

import java.util.Locale;
import java.util.Optional;

/** A row that was not inserted. Only {@link #row()} gives any of its values. */
public final class SkippedRow {
    private final int index;
    private final Object row;
    private final Violation violation;
    private final String maskedKey;

    SkippedRow(int index, Object row, Violation violation, String maskedKey) {
        this.index = index;
        this.row = row;
        this.violation = violation;
        this.maskedKey = maskedKey;
    }

    /** Its place in the list that was given, from zero. */
    public int index() {
        return index;
    }

    /** The row itself, as for a dead-letter table. */
    public Object row() {
        return row;
    }

    /** What was wrong with it. If several things were, one of them. */
    public SkipReason reason() {
        return violation.reason();
    }

    /** The column or constraint that refused it, where the database names one in English. */
    public Optional<String> refusedBy() {
        return Optional.ofNullable(violation.subject());
    }

    /** Its key, masked so that it may be logged. */
    public String maskedKey() {
        return maskedKey;
    }

    @Override
    public String toString() {
        return "row " + index + " (key " + maskedKey + "): " + reason().name().toLowerCase(Locale.ROOT)
                + refusedBy().map(name -> " in " + name).orElse("");
    }
}
