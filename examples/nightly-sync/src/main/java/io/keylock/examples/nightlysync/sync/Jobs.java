package io.keylock.examples.nightlysync.sync;

import io.keylock.TransactionSection;
import io.keylock.examples.nightlysync.insurer.InsurerClient;
import io.keylock.examples.nightlysync.insurer.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.batch.core.Job;
import org.springframework.batch.core.Step;
import org.springframework.batch.core.configuration.annotation.StepScope;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.item.ExecutionContext;
import org.springframework.batch.item.ItemProcessor;
import org.springframework.batch.item.ItemReader;
import org.springframework.batch.item.ItemWriter;
import org.springframework.batch.item.support.IteratorItemReader;
import org.springframework.batch.support.transaction.ResourcelessTransactionManager;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** The job twice: each reads the schedules in chunks, in two partitions. */
@Configuration(proxyBeanMethods = false)
public class Jobs {
    /** Across all runs of this application. Those without a permit wait, with no connection. */
    private static final int API_THREADS = 32;

    /** Each has a connection while it writes, so they leave most of the pool to others. */
    private static final int PARTITIONS = 2;

    private static final int CHUNK = 100;
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

    private final JobRepository repository;
    private final Tally tally;

    Jobs(JobRepository repository, Tally tally) {
        this.repository = repository;
        this.tally = tally;
    }

    private record Fetch(long scheduleId, CompletableFuture<Snapshot> snapshot) {}

    /** Fetches on bounded threads, outside any transaction, and writes on the step's own. */
    @Bean
    Job protectedJob(ItemReader<Long> schedules, InsurerCalls api, ProtectedSync sync) {
        SimpleAsyncTaskExecutor calls = threads("api-");
        calls.setConcurrencyLimit(API_THREADS);
        return job(
                "protected",
                schedules,
                id -> new Fetch(id, calls.submitCompletable(() -> api.fetch(InsurerClient.insurerOf(id), id))),
                chunk -> chunk.forEach(fetch -> tally.customer(() -> store(sync, fetch))));
    }

    private void store(ProtectedSync sync, Fetch fetch) {
        try {
            sync.replace(fetch.scheduleId(), fetch.snapshot().join())
                    .ifPresent(result -> tally.skipped(fetch.scheduleId(), result.skippedByReason()));
        } catch (RuntimeException failure) {
            // The type alone, since a driver's message may quote a row.
            LOG.error(
                    "Schedule {} keeps its old rows: {}",
                    fetch.scheduleId(),
                    failure.getClass().getName());
            throw failure;
        }
    }

    /** Starts a thread for every customer of a chunk, and each of them wants a connection. */
    @Bean
    Job unprotectedJob(ItemReader<Long> schedules, UnprotectedSync sync) {
        SimpleAsyncTaskExecutor unbounded = threads("customer-");
        return job(
                "unprotected",
                schedules,
                id -> unbounded.submitCompletable(() -> tally.customer(() -> sync.fetchAndReplace(id))),
                chunk -> chunk.forEach(CompletableFuture::join));
    }

    /** In a transaction of its own: a bare query would bind its connection to the step's until the chunk ends. */
    @Bean
    @StepScope
    IteratorItemReader<Long> schedules(
            @Value("#{stepExecutionContext['partition']}") int partition,
            ContractTables tables,
            TransactionSection transactions) {
        List<Long> ids = transactions.run(() -> tables.scheduleIds(partition, PARTITIONS));
        return new IteratorItemReader<>(ids);
    }

    private <T> Job job(String name, ItemReader<Long> reader, ItemProcessor<Long, T> processor, ItemWriter<T> writer) {
        // With the database's transaction manager here, every customer would join the chunk's transaction: its keys
        // would pile up until the chunk commits, and no deadlock could be retried.
        Step worker = new StepBuilder(name + "-worker", repository)
                .<Long, T>chunk(CHUNK, new ResourcelessTransactionManager())
                .reader(reader)
                .processor(processor)
                .writer(writer)
                .build();
        Step partitioned = new StepBuilder(name + "-sync", repository)
                .partitioner(worker.getName(), Jobs::partitions)
                .gridSize(PARTITIONS)
                .step(worker)
                .taskExecutor(new SimpleAsyncTaskExecutor(name + "-"))
                .build();
        return new JobBuilder(name, repository).start(partitioned).build();
    }

    private static Map<String, ExecutionContext> partitions(int count) {
        return IntStream.range(0, count)
                .boxed()
                .collect(Collectors.toMap(
                        number -> "partition" + number, number -> new ExecutionContext(Map.of("partition", number))));
    }

    private static SimpleAsyncTaskExecutor threads(String prefix) {
        SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor(prefix);
        executor.setVirtualThreads(Runtime.version().feature() >= 21);
        return executor;
    }
}
