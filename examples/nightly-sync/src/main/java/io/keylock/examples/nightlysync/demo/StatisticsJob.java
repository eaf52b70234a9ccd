package io.keylock.examples.nightlysync.demo;

import java.util.LongSummaryStatistics;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** A bystander on the same database and pool, which adds up some premiums ten times a second. */
final class StatisticsJob {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final JdbcTemplate jdbc;

    // Written by the timer's thread alone, and read once that has ended.
    private final LongSummaryStatistics millis = new LongSummaryStatistics();
    private int failures;

    /** A run's time includes its wait for a connection. */
    record Delays(long runs, int failures, long meanMillis, long longestMillis) {}

    private StatisticsJob(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A run counts its own failure.
    static StatisticsJob start(JdbcTemplate jdbc) {
        StatisticsJob job = new StatisticsJob(jdbc);
        job.timer.scheduleWithFixedDelay(job::run, 0, 100, TimeUnit.MILLISECONDS);
        return job;
    }

    private void run() {
        long start = System.nanoTime();
        try {
            jdbc.queryForList(
                    "SELECT insurer, SUM(premium) FROM keylock_demo_contract WHERE schedule_id <= 20 GROUP BY insurer");
        } catch (DataAccessException failure) {
            failures++;
        }
        millis.accept(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }

    Delays stop() throws InterruptedException {
        timer.shutdown();
        if (!timer.awaitTermination(1, TimeUnit.MINUTES)) {
            throw new IllegalStateException("The statistics job has not ended within a minute");
        }
        return new Delays(millis.getCount(), failures, Math.round(millis.getAverage()), Math.max(0, millis.getMax()));
    }
}
