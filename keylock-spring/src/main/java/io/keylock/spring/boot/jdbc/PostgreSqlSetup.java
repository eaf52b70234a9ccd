package io.keylock.spring.boot.jdbc;

import io.keylock.jdbc.session.SessionLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.spring.boot.settings.Backend;
import io.keylock.spring.boot.settings.KeyLockProperties;
import java.sql.SQLException;
import java.util.Optional;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Builds the postgresql backend from its properties. */
final class PostgreSqlSetup extends SqlSetup {
    static final String BEAN_NAME = "keyLockPostgreSqlSetup";

    private final PostgreSqlLockBackend backend;

    PostgreSqlSetup(ConfigurableListableBeanFactory beans, KeyLockProperties.PostgreSql properties) {
        super(beans, BEAN_NAME, Backend.POSTGRESQL, properties.dataSource());
        PostgreSqlLockBackend.Builder builder = PostgreSqlLockBackend.builder(dataSource())
                .waitingConnections(properties.waitingConnections())
                .lease(properties.lease())
                .pooler(PostgreSqlLockBackend.Pooler.valueOf(properties.pooler().name()));
        Optional.ofNullable(properties.callConnections()).ifPresent(builder::callConnections);
        Optional.ofNullable(properties.namespace()).ifPresent(builder::namespace);
        backend = builder.build();
    }

    @Override
    SessionLockBackend backend() {
        return backend;
    }

    @Override
    void verify() throws SQLException {
        backend.verify();
    }
}
