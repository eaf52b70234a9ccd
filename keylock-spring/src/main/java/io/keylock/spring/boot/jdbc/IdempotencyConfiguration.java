package io.keylock.spring.boot.jdbc;

import io.keylock.jdbc.dialect.Claims;
import io.keylock.jdbc.dialect.Dialects;
import io.keylock.jdbc.idempotent.IdempotentSection;
import io.keylock.spring.boot.settings.KeyLockProperties;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.io.ClassPathResource;
import org.springframework.transaction.PlatformTransactionManager;

/** Provides an {@link IdempotentSection} where the application has one database and one transaction manager. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnSingleCandidate(DataSource.class)
@EnableConfigurationProperties(IdempotencyProperties.class)
public final class IdempotencyConfiguration {

    /** Lazy, so that an application that does not use it gets no table. After Flyway, which wants an empty schema. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(PlatformTransactionManager.class)
    @DependsOnDatabaseInitialization
    IdempotentSection keyLockIdempotentSection(
            DataSource dataSource,
            PlatformTransactionManager transactionManager,
            KeyLockProperties common,
            IdempotencyProperties properties)
            throws SQLException {
        if (properties.initializeSchema() != SchemaInitialization.NEVER) {
            createTable(dataSource, properties.initializeSchema());
        }
        return IdempotentSection.builder(dataSource, transactionManager)
                .waitTimeout(common.waitTimeout())
                .maxResultBytes((int) properties.maxResultSize().toBytes())
                .build();
    }

    @Bean
    ClaimPurging keyLockClaimPurging(ObjectProvider<IdempotentSection> section, IdempotencyProperties properties) {
        return new ClaimPurging(section::getObject, properties.retention());
    }

    private static void createTable(DataSource dataSource, SchemaInitialization when) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            Claims claims = Dialects.of(connection).claims();
            // A database without claims is refused by the section, which names it.
            if (claims != null) {
                when.apply(connection, new ClassPathResource(claims.script(), IdempotentSection.class));
            }
        }
    }
}
