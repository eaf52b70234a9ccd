package io.keylock.jdbc.bulk;

import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;

/**
 * The savepoints whose rows stand, oldest first, and which of them to merge. PostgreSQL caches 64 for a transaction, and
 * one more slows every session until it ends. Those rolled back do not count, so several become one when their inserts are
 * undone and run again together.
 *
 * <p>Only the least merged are merged, so a row is sent again at most twice in 1,000 inserts, and four times in 200,000.
 */
final class Subtransactions {
    /** Leaves some of the 64 to the caller. */
    private static final int MOST = 48;

    /** @param merges how often its oldest insert has been run again */
    record Kept(Savepoint before, int reportsBefore, List<Runnable> inserts, int merges) {}

    private final List<Kept> kept = new ArrayList<>();

    void add(Kept latest) {
        kept.add(latest);
    }

    int count() {
        return kept.size();
    }

    boolean areTooMany() {
        return kept.size() >= MOST;
    }

    /** Removes the latest, at least two, and returns them as one. */
    Kept takeLatest() {
        int from = kept.size() - 2;
        int merges = kept.get(from).merges();
        while (from > 0 && kept.get(from - 1).merges() == merges) {
            from--;
        }
        List<Kept> latest = kept.subList(from, kept.size());
        Kept merged = new Kept(
                latest.get(0).before(),
                latest.get(0).reportsBefore(),
                latest.stream().flatMap(each -> each.inserts().stream()).toList(),
                merges + 1);
        latest.clear();
        return merged;
    }
}
