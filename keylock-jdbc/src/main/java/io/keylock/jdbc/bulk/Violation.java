package io.keylock.jdbc.bulk;

import io.keylock.jdbc.dialect.Inserts;
import io.keylock.jdbc.transaction.Causes;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Why a row cannot be stored. It holds nothing of the row.
 *
 * @param subject the column or constraint, where the database names it
 * @param row which row of the statement it blames, from 1; or 0
 */
record Violation(SkipReason reason, @Nullable String subject, int row) {

    /**
     * Null unless the database blamed a row. The Java type does not tell: a failed CHECK is uncategorized to Spring, and a
     * column with no default, which is the statement's fault, may be an integrity violation.
     */
    static @Nullable Violation of(Inserts inserts, Throwable failure) {
        Violation found = null;
        for (SQLException cause : Causes.sql(failure)) {
            SkipReason reason = reasonOf(String.valueOf(inserts.stateOf(cause)));
            if (reason != null) {
                if (inserts.blamesTheStatement(failure, cause)) {
                    return null;
                }
                found = new Violation(reason, inserts.subjectOf(cause), inserts.rowOf(cause));
            } else if (cause.getErrorCode() != 0) {
                return null;
            }
        }
        return found;
    }

    /** The SQL standard's classes 22 and 23 blame the data. */
    private static @Nullable SkipReason reasonOf(String state) {
        return switch (state) {
            case "22004", "23502" -> SkipReason.NULL;
            case "22001" -> SkipReason.TOO_LONG;
            case "22003" -> SkipReason.OUT_OF_RANGE;
            case "23505" -> SkipReason.DUPLICATE;
            case "23503" -> SkipReason.FOREIGN_KEY;
            default ->
                state.startsWith("22") ? SkipReason.WRONG_VALUE : state.startsWith("23") ? SkipReason.CHECK : null;
        };
    }
}
