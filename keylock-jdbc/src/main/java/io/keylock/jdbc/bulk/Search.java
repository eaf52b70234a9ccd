package io.keylock.jdbc.bulk;

import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bad rows of a list that failed as a whole, strictly from left to right, so that the outcome is that of
 * inserting one by one.
 *
 * <p>It tries blocks of half the recent gap between bad rows, and halves a block that fails. Halving the whole list
 * instead is slower than a savepoint for each row once a tenth of them is bad.
 */
final class Search {

    /** Each call leaves either all of its rows inserted, or none. */
    interface Attempts {
        boolean block(int from, int to);

        @Nullable
        Violation row(int index);
    }

    private Search() {}

    static void run(int count, Attempts attempts, ObjIntConsumer<Violation> skip) {
        // One row in the list is known to be bad, but a first guess that is too small costs less than one too great.
        double gap = Math.min(count, 32);
        int afterLastBad = 0;
        for (int from = 0; from < count; ) {
            int size = (int) Math.max(1, Math.max(gap, from - afterLastBad) / 2);
            int to = from + Math.min(size, count - from);
            if (to - from > 1 && attempts.block(from, to)) {
                from = to;
                continue;
            }
            while (to - from > 3) {
                int middle = (from + to) >>> 1;
                if (attempts.block(from, middle)) {
                    from = middle;
                } else {
                    to = middle;
                }
            }
            // A row is skipped only for failing alone, never by elimination.
            while (from < to) {
                Violation violation = attempts.row(from++);
                if (violation != null) {
                    skip.accept(violation, from - 1);
                    gap = (3 * gap + (from - afterLastBad)) / 4;
                    afterLastBad = from;
                    break;
                }
            }
        }
    }
}
