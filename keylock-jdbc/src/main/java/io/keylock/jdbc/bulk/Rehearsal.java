package io.keylock.jdbc.bulk;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Inserts in blocks where a block can be undone only with all that came before it. If one fails, the list is inserted anew,
 * with the suspects alone. They come from a forecast for the constraint that failed, or else from a rehearsal: a search for
 * bad rows that keeps nothing, and so more than doubles the cost. Both can be wrong, as a rehearsal does not see the rows
 * before its own, so only the last pass decides what is skipped.
 */
final class Rehearsal implements BadRowSearch.Attempts {

    /** With more bad rows than one in this many, inserting one by one is faster. */
    private static final int LEAST_GAP = 30;

    /** A shorter list is searched in less time than it takes to read the table's definition. */
    private static final int FEWEST_TO_FORECAST = 20;

    private final BadRowSearch.Attempts attempts;
    private final Runnable undoAll;
    private final Function<String, BitSet> forecast;
    private final int count;
    private final BitSet suspects = new BitSet();
    private final Set<String> forecastFor = new HashSet<>();
    private int start;
    private int found;
    private boolean tooDense;

    /** @param forecast the rows that a constraint is likely to refuse */
    Rehearsal(int count, BadRowSearch.Attempts attempts, Runnable undoAll, Function<String, BitSet> forecast) {
        this.count = count;
        this.attempts = attempts;
        this.undoAll = undoAll;
        this.forecast = forecast;
    }

    /** The refused rows by index, with all others inserted; or null, with none inserted. */
    @Nullable
    Map<Integer, Violation> insert() {
        Map<Integer, Violation> refused = insertAroundSuspects();
        if (refused != null) {
            return refused;
        }
        BadRowSearch.run(count - start, this, (violation, index) -> {
            suspects.set(start + index);
            tooDense = ++found > Math.min(count, 10 * LEAST_GAP + start + index) / LEAST_GAP;
        });
        return tooDense || found == 0 ? null : insertAroundSuspects();
    }

    private @Nullable Map<Integer, Violation> insertAroundSuspects() {
        Map<Integer, Violation> refused = new HashMap<>();
        int next = 0;
        while (next < count) {
            int suspect = suspects.nextSetBit(next);
            if (suspect == next) {
                Violation violation = attempts.row(next++);
                if (violation != null) {
                    refused.put(suspect, violation);
                }
                continue;
            }
            int end = Math.min(next + BadRowSearch.LARGEST_BLOCK, suspect < 0 ? count : suspect);
            Violation failure = attempts.block(next, end);
            if (failure != null) {
                undoAll.run();
                start = next;
                return isForeseen(failure, next, end) ? insertAroundSuspects() : null;
            }
            next = end;
        }
        return refused;
    }

    /** Takes on the suspects of a forecast, once for each constraint, if it explains why the block failed. */
    private boolean isForeseen(Violation failure, int from, int to) {
        String constraint = failure.subject();
        if (count < FEWEST_TO_FORECAST
                || (failure.reason() != SkipReason.DUPLICATE && failure.reason() != SkipReason.CHECK)
                || constraint == null
                || !forecastFor.add(constraint)) {
            return false;
        }
        BitSet likely = forecast.apply(constraint);
        if (likely.get(from, to).isEmpty()) {
            return false;
        }
        suspects.or(likely);
        return true;
    }

    /** Once the rehearsal is given up, its search runs out without sending anything. */
    @Override
    public @Nullable Violation block(int from, int to) {
        return tooDense ? null : undone(attempts.block(start + from, start + to));
    }

    @Override
    public @Nullable Violation row(int index) {
        return tooDense ? null : undone(attempts.row(start + index));
    }

    private @Nullable Violation undone(@Nullable Violation outcome) {
        undoAll.run();
        return outcome;
    }
}
