package io.keylock.examples.nightlysync.sync;

import javax.sql.DataSource;
import org.springframework.batch.core.configuration.support.DefaultBatchConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;

/** Keeps Spring Batch's own tables in memory, out of a database that the demo was given, and starts jobs side by side. */
@Configuration(proxyBeanMethods = false)
class BatchRecords extends DefaultBatchConfiguration {
    private final DataSource records = new EmbeddedDatabaseBuilder()
            .setType(EmbeddedDatabaseType.H2)
            .generateUniqueName(true)
            .addScript("org/springframework/batch/core/schema-h2.sql")
            .build();

    @Override
    protected DataSource getDataSource() {
        return records;
    }

    @Override
    protected PlatformTransactionManager getTransactionManager() {
        return new JdbcTransactionManager(records);
    }

    @Override
    protected TaskExecutor getTaskExecutor() {
        return new SimpleAsyncTaskExecutor("job-");
    }
}
