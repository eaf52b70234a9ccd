package io.keylock.spring.boot.jdbc;

import io.keylock.DistributedKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.spring.boot.settings.Backend;
import io.keylock.spring.boot.settings.ConditionalOnBackend;
import io.keylock.spring.boot.settings.KeyLockProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.Lazy;

/** The beans of the backends that lock in a database. It is loaded without their modules too, so it names no class of theirs. */
@ConditionalOnBackend({Backend.MYSQL, Backend.POSTGRESQL})
@EnableConfigurationProperties(IntervalProperties.class)
public final class SqlConfiguration {
    public static final String MYSQL_SETUP = MySqlSetup.BEAN_NAME;

    public static final String POSTGRESQL_SETUP = PostgreSqlSetup.BEAN_NAME;

    public static final String POOL_PINNING = "keyLockPoolPinning";

    @Bean(POOL_PINNING)
    static PoolPinning keyLockPoolPinning(ConfigurableListableBeanFactory beans) {
        return new PoolPinning(beans);
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider")
    static PoolMetadata keyLockPoolMetadata() {
        return new PoolMetadata();
    }

    @Bean(MYSQL_SETUP)
    @ConditionalOnBackend(Backend.MYSQL)
    @ConditionalOnMissingBean(KeyLockManager.class)
    SqlSetup keyLockMySqlSetup(ConfigurableListableBeanFactory beans, KeyLockProperties properties) {
        return new MySqlSetup(beans, properties.mysql());
    }

    @Bean(POSTGRESQL_SETUP)
    @ConditionalOnBackend(Backend.POSTGRESQL)
    @ConditionalOnMissingBean(KeyLockManager.class)
    SqlSetup keyLockPostgreSqlSetup(ConfigurableListableBeanFactory beans, KeyLockProperties properties) {
        return new PostgreSqlSetup(beans, properties.postgresql());
    }

    /** Asked for only when the table is missing, which makes Flyway and Liquibase run first. The manager does not wait for them. */
    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    IntervalSchema keyLockIntervalSchema(IntervalProperties properties) {
        return new IntervalSchema(properties.initializeSchema());
    }

    @Bean
    @Fallback
    @ConditionalOnMissingBean
    KeyLockManager keyLockManager(SqlSetup setup, KeyLockSettings settings, ObjectProvider<IntervalSchema> schema) {
        setup.createIntervalTableWith(schema::getObject);
        return new DistributedKeyLockManager(setup.backend(), settings);
    }
}
