package io.keylock.jdbc.bulk;

import static io.keylock.jdbc.bulk.SkipReason.CHECK;
import static io.keylock.jdbc.bulk.SkipReason.DUPLICATE;
import static io.keylock.jdbc.bulk.SkipReason.FOREIGN_KEY;
import static io.keylock.jdbc.bulk.SkipReason.NULL;
import static io.keylock.jdbc.bulk.SkipReason.OUT_OF_RANGE;
import static io.keylock.jdbc.bulk.SkipReason.TOO_LONG;
import static io.keylock.jdbc.bulk.SkipReason.WRONG_VALUE;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why a row cannot be stored. It holds nothing of the row.
 *
 * @param subject the column or constraint, where the database names it
 * @param row which row of the statement it blames, from 1; or 0
 */
record Violation(SkipReason reason, @Nullable String subject, int row) {
    private static final Pattern ROW = Pattern.compile(" at row (\\d{1,9})\\z");
    private static final String NAME = "([\\p{L}\\p{N}_$.]{1,200})";

    /** MariaDB's driver begins its messages so. */
    private static final String START = "\\A(?:\\(conn=\\d+\\) )?(?:Data truncation: )?";

    /** Messages quote values, which may look like anything. So each name is tied to an end that no value reaches. */
    private static final List<Pattern> MYSQL_SUBJECTS = List.of(
            Pattern.compile(" for column (?:'|`[^`]*`\\.`[^`]*`\\.`)" + NAME + "['`](?: at row \\d+\\.?|\\.)\\z"),
            Pattern.compile(START + "Duplicate entry '.*' for key '" + NAME + "'\\z", Pattern.DOTALL),
            Pattern.compile(START + "(?:Column '|Check constraint '|CONSTRAINT `)" + NAME + "['`]"),
            Pattern.compile(START + "Cannot add or update a child row: [^,]*, CONSTRAINT `" + NAME + "`"));

    private static final List<Pattern> H2_SUBJECTS = List.of(
            Pattern.compile("\\A(?:NULL not allowed for column|Value too long for column|Unique index or primary key"
                    + " violation:|(?:Referential integrity|Check) constraint violation:) \"" + NAME),
            Pattern.compile("\\ANumeric value out of range: \"[-+.\\dE]+\" in column \"" + NAME + "\""));

    /**
     * Null unless the database blamed a row. The Java type does not tell: a failed CHECK is uncategorized to Spring, and a
     * column with no default, which is the statement's fault, may be an integrity violation.
     */
    static @Nullable Violation of(Throwable failure) {
        Violation found = null;
        for (SQLException cause : sqlCausesOf(failure)) {
            SkipReason reason = reasonOf(cause);
            if (reason != null) {
                found = new Violation(reason, subjectOf(cause), rowOf(cause));
            } else if (cause.getErrorCode() != 0) {
                return null;
            }
        }
        return found;
    }

    static List<SQLException> sqlCausesOf(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<SQLException> causes = new ArrayList<>();
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof SQLException sql) {
                causes.add(sql);
            }
        }
        return causes;
    }

    /** MySQL's and MariaDB's codes have four digits, and H2's five. */
    private static @Nullable SkipReason reasonOf(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1048, 1263, 23502 -> NULL;
            case 1406, 22001 -> TOO_LONG;
            case 1264, 1690, 22003, 22004 -> OUT_OF_RANGE;
            case 1265, 1292, 1366, 1367, 1411, 1416, 3140, 3854, 3988, 22007, 22018, 22030 -> WRONG_VALUE;
            case 1062, 1586, 23505 -> DUPLICATE;
            case 1216, 1452, 23506 -> FOREIGN_KEY;
            case 3819, 23513 -> CHECK;
            // On MySQL this code means something else.
            case 4025 -> "23000".equals(failure.getSQLState()) ? CHECK : null;
            default -> null;
        };
    }

    private static int rowOf(SQLException failure) {
        Matcher match = ROW.matcher(String.valueOf(failure.getMessage()));
        return match.find() ? Integer.parseInt(match.group(1)) : 0;
    }

    private static @Nullable String subjectOf(SQLException failure) {
        for (Pattern pattern : failure.getErrorCode() < 10_000 ? MYSQL_SUBJECTS : H2_SUBJECTS) {
            Matcher match = pattern.matcher(String.valueOf(failure.getMessage()));
            if (match.find()) {
                return match.group(1);
            }
        }
        return null;
    }
}
