package io.keylock.examples.nightlysync.sync;

import io.keylock.spring.KeyLocked;
import java.util.UUID;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.JobExecutionException;
import org.springframework.batch.core.JobParametersBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobLauncher;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Starts the protected job once a night, however many instances there are. */
@Component
class NightlySchedule {
    private final TaskExecutorJobLauncher launcher = new TaskExecutorJobLauncher();
    private final Job job;

    NightlySchedule(Job protectedJob, JobRepository repository) {
        job = protectedJob;
        launcher.setJobRepository(repository);
        // On the calling thread, so that the key is held until the job has ended.
        launcher.setTaskExecutor(new SyncTaskExecutor());
    }

    /** In UTC, where every day has 24 hours. */
    @Scheduled(cron = "${sync.cron:0 0 2 * * *}", zone = "UTC")
    @KeyLocked(type = KeyLockType.NIGHTLY_SYNC, oncePer = "24h")
    public void sync() throws JobExecutionException {
        launcher.run(
                job,
                new JobParametersBuilder()
                        .addString("run", UUID.randomUUID().toString())
                        .toJobParameters());
    }
}
