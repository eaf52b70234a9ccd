package io.keylock.examples.nightlysync.demo;

import io.keylock.examples.nightlysync.insurer.InsurerServer;
import io.keylock.examples.nightlysync.sync.Tally;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecution;
import org.springframework.batch.core.JobExecutionException;
import org.springframework.batch.core.JobParametersBuilder;
import org.springframework.batch.core.launch.JobLauncher;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** Gives each job the same night: empty tables, two runs that overlap, and the statistics job beside them. */
@Component
public class Demo {
    private static final int RUNS = 2;

    private final Job unprotectedJob;
    private final Job protectedJob;
    private final JobLauncher launcher;
    private final Ledger ledger;
    private final Tally tally;
    private final PoolWatch pool;
    private final InsurerServer api;
    private final JdbcTemplate jdbc;
    private final int customers;

    Demo(
            Job unprotectedJob,
            Job protectedJob,
            JobLauncher launcher,
            Ledger ledger,
            Tally tally,
            PoolWatch pool,
            InsurerServer api,
            JdbcTemplate jdbc,
            DemoSettings settings) {
        this.unprotectedJob = unprotectedJob;
        this.protectedJob = protectedJob;
        this.launcher = launcher;
        this.ledger = ledger;
        this.tally = tally;
        this.pool = pool;
        this.api = api;
        this.jdbc = jdbc;
        this.customers = settings.customers();
    }

    public Report run(PrintStream progress) throws InterruptedException, JobExecutionException {
        return new Report(customers, night(unprotectedJob, progress), night(protectedJob, progress));
    }

    private Night night(Job job, PrintStream progress) throws InterruptedException, JobExecutionException {
        ledger.reset(customers);
        progress.printf("%-12s", job.getName());
        long start = System.nanoTime();
        List<JobExecution> runs = new ArrayList<>();
        StatisticsJob statistics = StatisticsJob.start(jdbc);
        StatisticsJob.Delays delays;
        try {
            for (int i = 0; i < RUNS; i++) {
                runs.add(launch(job));
            }
            follow(runs, progress);
        } finally {
            delays = statistics.stop();
        }
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
        return new Night(
                runs.stream().allMatch(run -> run.getStatus() == BatchStatus.COMPLETED),
                ledger.check(customers),
                tally.take(),
                pool.takePeak(),
                api.takePeakCalls(),
                delays,
                seconds);
    }

    JobExecution launch(Job job) throws JobExecutionException {
        return launcher.run(
                job,
                new JobParametersBuilder()
                        .addString("run", UUID.randomUUID().toString())
                        .toJobParameters());
    }

    private void follow(List<JobExecution> runs, PrintStream progress) throws InterruptedException {
        int shown = 0;
        boolean running = true;
        while (running) {
            Thread.sleep(50);
            running = runs.stream().anyMatch(JobExecution::isRunning);
            while (shown < 10L * tally.finished() / RUNS / customers) {
                progress.print(" " + ++shown + "0%");
                progress.flush();
            }
        }
        progress.println();
    }
}
