package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockTimeoutException;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.spi.LockBackend;
import io.keylock.testkit.server.PostgreSqlServer;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;

class R2dbcPostgreSqlIT extends R2dbcScenario {
    @Override
    Database newDatabase() {
        PostgreSqlServer server = PostgreSqlServer.shared();
        String database = server.newDatabase();
        return new Database(
                new PostgresqlConnectionFactory(PostgresqlConnectionConfiguration.builder()
                        .host("127.0.0.1")
                        .port(server.port())
                        .username(server.username())
                        .password(server.password())
                        .database(database)
                        .build()),
                new DriverManagerDataSource(server.jdbcUrl(database), server.username(), server.password()));
    }

    @Override
    LockBackend ownBackend(DataSource pool) {
        return PostgreSqlLockBackend.builder(pool).build();
    }

    @Override
    String idleLimitQuery() {
        return "show idle_in_transaction_session_timeout";
    }

    @Override
    int repeatableRead() {
        return TransactionDefinition.ISOLATION_REPEATABLE_READ;
    }

    @Test
    void refusesMoreGuardsThanTheServerHasRoomFor() {
        assertThatThrownBy(() -> commitUnderKeys(10_000).block(Duration.ofSeconds(60)))
                .hasMessageContaining("max_locks_per_transaction");
    }

    @Test
    void aFailedCommitLeavesNoIsolationLevelBehind() {
        String failing =
                "create table once (n int unique deferrable initially deferred); insert into once values (1), (1)";

        assertThat(lockAfterAFailedCommit(repeatableRead(), failing).toFuture()).succeedsWithin(Duration.ofSeconds(30));
    }

    @Test
    void aTransactionWhoseSnapshotTheQuestionHasFixedDoesNotWaitForTheGuard() {
        assertThatThrownBy(() -> readBesideAnOutlivingCommit(repeatableRead()).block(Duration.ofSeconds(9)))
                .isInstanceOf(KeyLockTimeoutException.class);
    }
}
