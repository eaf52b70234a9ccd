package io.keylock.torture;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** What came of a run. */
record Verdict(
        Plan plan,
        Storm.Tally faults,
        Map<String, String> syncing,
        Journal journal,
        Audit audit,
        Duration took,
        Path trace) {
    private static final int LEAST_TRANSFERS_PER_FAULT = 5;

    boolean passed() {
        return isClean() && isComplete() && hasFlowed();
    }

    private boolean isClean() {
        return audit.isClean() && journal.groups.isClean() && journal.stalls.isEmpty() && journal.leftBehind.isEmpty();
    }

    private boolean isComplete() {
        return faults.total() == plan.faults() && journal.acknowledged.get() >= plan.transfers();
    }

    /** Clients that do nothing violate nothing. */
    private boolean hasFlowed() {
        return journal.acknowledged.get() >= LEAST_TRANSFERS_PER_FAULT * plan.faults()
                && (!plan.subject().hasBoot() || journal.annotated.get() >= plan.faults());
    }

    private String summary() {
        if (!isClean()) {
            return "VIOLATIONS";
        }
        if (!isComplete()) {
            return "CUT SHORT BY THE TIME LIMIT";
        }
        return hasFlowed() ? "no violation" : "TOO FEW TRANSFERS TO TELL; lower the --pace";
    }

    String text() {
        return String.format(
                Locale.ROOT,
                """
                %s, %s settings, seed %d, %d s: %s
                  The database reports %s
                  Java %d%s
                  Faults: %,d, of which %,d overlapped another and %d ended a Boot client %s
                  Transfers: %,d acknowledged (%,d through @KeyLocked), %,d refused, %,d with an unknown commit
                  Lost updates: %,d; wrong balances: %d; tokens used twice: %d
                  Acknowledged but missing: %d; there twice: %d; refused but there: %d; never reported: %d
                  Totals: %,d read, %d wrong; permits: %,d confirmed, at most %d of %d out
                  Stalls: %d %s
                  Left behind: %d %s
                  Trace: %s
                """,
                plan.subject(),
                plan.settings().name().toLowerCase(Locale.ROOT),
                plan.seed(),
                took.toSeconds(),
                summary(),
                syncing,
                Runtime.version().feature(),
                Client.HAS_VIRTUAL_THREADS ? "" : ", which has no virtual threads to interrupt",
                faults.total(),
                faults.overlapped(),
                faults.bootClientsEnded(),
                faults.injected(),
                journal.acknowledged.get(),
                journal.annotated.get(),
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
                journal.leftBehind,
                trace);
    }
}
