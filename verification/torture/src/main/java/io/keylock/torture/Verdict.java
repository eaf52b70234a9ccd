package io.keylock.torture;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Outcome;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** What came of a run. */
record Verdict(Plan plan, Map<Fault, Integer> injected, Journal journal, Audit audit, Duration took) {

    boolean passed() {
        return audit.isClean()
                && journal.groups.isClean()
                && journal.stalls.isEmpty()
                && journal.leftBehind.isEmpty()
                && isComplete();
    }

    private boolean isComplete() {
        return faults() == plan.faults() && journal.acknowledged.get() >= plan.transfers();
    }

    private int faults() {
        return injected.values().stream().mapToInt(count -> count).sum();
    }

    String text() {
        return String.format(
                Locale.ROOT,
                """
                %s, seed %d, %d s: %s
                  Faults: %,d %s
                  Transfers: %,d acknowledged, %,d refused, %,d with an unknown commit
                  Lost updates: %,d; wrong balances: %d; tokens used twice: %d
                  Acknowledged but missing: %d; there twice: %d; refused but there: %d; never reported: %d
                  Totals: %,d read, %d wrong; permits: %,d confirmed, at most %d of %d out
                  Stalls: %d %s
                  Left behind: %d %s
                """,
                plan.subject(),
                plan.seed(),
                took.toSeconds(),
                passed() ? "no violation" : isComplete() ? "VIOLATIONS" : "CUT SHORT BY THE TIME LIMIT",
                faults(),
                injected,
                journal.acknowledged.get(),
                Collections.frequency(journal.outcomes.values(), Outcome.REFUSED),
                Collections.frequency(journal.outcomes.values(), Outcome.UNKNOWN),
                audit.lostUpdates(),
                audit.wrongBalances(),
                audit.reusedTokens(),
                audit.missing(),
                audit.repeated(),
                audit.refusedYetThere(),
                audit.unreported(),
                journal.groups.totals(),
                journal.groups.wrongTotals(),
                journal.groups.permits(),
                journal.groups.mostPermitsOut(),
                Client.PERMITS,
                journal.stalls.size(),
                journal.stalls,
                journal.leftBehind.size(),
                journal.leftBehind);
    }
}
