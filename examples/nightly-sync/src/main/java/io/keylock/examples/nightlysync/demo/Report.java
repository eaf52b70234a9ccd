package io.keylock.examples.nightlysync.demo;

import io.keylock.jdbc.bulk.SkipReason;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** The two nights side by side. */
public final class Report {
    private final int customers;
    final Night unprotected;
    final Night guarded;

    Report(int customers, Night unprotected, Night guarded) {
        this.customers = customers;
        this.unprotected = unprotected;
        this.guarded = guarded;
    }

    /** Whether the protected job stored exactly the good rows, and never failed the statistics job. */
    public boolean passed() {
        return guarded.completed()
                && guarded.rows().lost() == 0
                && guarded.rows().stray() == 0
                && guarded.statistics().failures() == 0;
    }

    public String text() {
        Ledger.Rows rows = guarded.rows();
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%nCustomers: %,d. Rows: %,d, of which bad: %,d. Two runs of each job overlap.%n%n%-34s%12s%12s%n",
                customers,
                rows.good() + rows.bad(),
                rows.bad(),
                "",
                "unprotected",
                "protected"));
        text.append(line("Good rows stored", night -> night.rows().stored()));
        text.append(line("Good rows lost", night -> night.rows().lost()));
        text.append(line("Wrong rows stored", night -> night.rows().stray()));
        for (SkipReason reason : SkipReason.values()) {
            text.append(line(
                    "Skipped: " + reason.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                    night -> night.counts().skipped().getOrDefault(reason, 0)));
        }
        text.append(
                line("Deadlocks and row-lock timeouts", night -> night.counts().deadlocks()));
        text.append(line("Retries", night -> night.counts().retries()));
        text.append(line("Syncs given up", night -> night.counts().failures()));
        text.append(line("Peak connections", Night::peakConnections));
        text.append(line("Peak API calls", Night::peakApiCalls));
        text.append(line("Statistics job: runs", night -> night.statistics().runs()));
        text.append(line("Statistics job: failures", night -> night.statistics().failures()));
        text.append(line(
                "Statistics job: mean delay, ms", night -> night.statistics().meanMillis()));
        text.append(line(
                "Statistics job: longest delay, ms", night -> night.statistics().longestMillis()));
        text.append(line("Seconds", Night::seconds));
        return text.append(String.format(
                        "%n%s%n",
                        passed()
                                ? "The protected job lost no good row, and the statistics job never failed beside it."
                                : "THE PROTECTED JOB FAILED."))
                .toString();
    }

    private String line(String label, ToLongFunction<Night> figure) {
        return String.format(
                Locale.ROOT, "%-34s%,12d%,12d%n", label, figure.applyAsLong(unprotected), figure.applyAsLong(guarded));
    }
}
