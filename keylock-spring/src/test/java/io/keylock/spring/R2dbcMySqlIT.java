package io.keylock.spring;

import io.asyncer.r2dbc.mysql.MySqlConnectionConfiguration;
import io.asyncer.r2dbc.mysql.MySqlConnectionFactory;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.spi.LockBackend;
import io.keylock.testkit.server.MySqlServer;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;

class R2dbcMySqlIT extends R2dbcScenario {
    @Override
    Database newDatabase() {
        MySqlServer server = MySqlServer.shared();
        String schema = server.newSchema();
        return new Database(
                MySqlConnectionFactory.from(MySqlConnectionConfiguration.builder()
                        .host("127.0.0.1")
                        .port(server.port())
                        .user(server.username())
                        .password(server.password())
                        .database(schema)
                        .build()),
                new DriverManagerDataSource(server.jdbcUrl(schema), server.username(), server.password()));
    }

    @Override
    LockBackend ownBackend(DataSource pool) {
        return MySqlLockBackend.builder(pool).build();
    }

    @Override
    String idleLimitQuery() {
        return "select @@session.wait_timeout";
    }

    @Override
    int repeatableRead() {
        return TransactionDefinition.ISOLATION_DEFAULT;
    }
}
