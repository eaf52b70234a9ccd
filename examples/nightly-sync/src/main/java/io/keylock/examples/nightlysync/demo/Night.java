package io.keylock.examples.nightlysync.demo;

import io.keylock.examples.nightlysync.sync.Tally;

/** What came of one job's overlapping runs. */
record Night(
        boolean completed,
        Ledger.Rows rows,
        Tally.Counts counts,
        int peakConnections,
        int peakApiCalls,
        StatisticsJob.Delays statistics,
        long seconds) {}
