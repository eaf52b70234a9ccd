package io.keylock.spring.boot.jdbc;

import io.keylock.jdbc.session.SessionLockBackend;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.spring.boot.settings.Backend;
import io.keylock.spring.boot.settings.KeyLockProperties;
import java.sql.SQLException;
import java.util.Optional;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Builds the mysql backend from its properties. */
final class MySqlSetup extends SqlSetup {
    static final String BEAN_NAME = "keyLockMySqlSetup";

    private final MySqlLockBackend backend;

    MySqlSetup(ConfigurableListableBeanFactory beans, KeyLockProperties.MySql properties) {
        super(beans, BEAN_NAME, Backend.MYSQL, properties.dataSource());
        MySqlLockBackend.Builder builder = MySqlLockBackend.builder(dataSource())
                .waitingConnections(properties.waitingConnections())
                .lease(properties.lease());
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
