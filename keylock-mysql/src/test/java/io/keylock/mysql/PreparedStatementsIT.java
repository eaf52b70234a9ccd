package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import io.keylock.KeyLockUnavailableException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The two statements of a call stay prepared on their connection. */
class PreparedStatementsIT extends MySqlScenario {

    private final Application app = application(1);

    @Test
    void allKeysShareTwoStatements() {
        for (int i = 0; i < 20; i++) {
            app.locks.run("type" + i + ":" + i, () -> {});
        }

        assertThat(status("Com_stmt_prepare")).isEqualTo(2);
        assertThat(status("Com_stmt_execute")).isEqualTo(40);
    }

    @Test
    void eachRunOfAStatementAsksAnew() {
        for (int round = 0; round < 3; round++) {
            holdOutside(KEY);
            assertThat(app.locks.tryAcquire(KEY, Duration.ZERO)).isEmpty();
            assertThat(app.locks.tryAcquire(KEY, Duration.ZERO)).isEmpty();
            releaseOutside(KEY);
            assertLocks();
        }
    }

    @Test
    void aServerThatPreparesNoMoreStillLocks() {
        int most = observer.queryForObject("select @@global.max_prepared_stmt_count", int.class);
        observer.execute("set global max_prepared_stmt_count = 0");
        try {
            assertLocks();
            assertLocks();
        } finally {
            observer.execute("set global max_prepared_stmt_count = " + most);
        }

        assertThat(status("Com_stmt_execute")).isZero();
    }

    @Test
    void aSessionThatWasResetStillLocks() throws SQLException {
        assertLocks();
        try (Connection connection = app.dataSource.getConnection()) {
            connection.unwrap(JdbcConnection.class).resetServerState();
        }

        assertLocks();
        assertLocks();
    }

    @Test
    void aBusyKeyLeavesTheTransactionInItsOwnSchema() {
        String tenant = server.newSchema();
        assertLocks();
        holdOutside(KEY);

        app.transactions.run(() -> {
            app.jdbc.execute((Connection connection) -> {
                connection.setCatalog(tenant);
                return null;
            });
            assertThat(app.locks.tryAcquire(KEY, Duration.ZERO)).isEmpty();
            assertThat(app.jdbc.queryForObject("select database()", String.class))
                    .isEqualTo(tenant);
        });

        releaseOutside(KEY);
    }

    @Test
    void aStatementThatWasPreparedOnAPrimarySeesItsDemotion() {
        assertLocks();
        observer.execute("set global read_only = 1");
        try {
            assertThatThrownBy(this::assertLocks).isInstanceOf(KeyLockUnavailableException.class);
        } finally {
            observer.execute("set global read_only = 0");
        }
    }

    @Test
    void eachCallRestoresTheTimeoutThatItFound() {
        for (int seconds : new int[] {1234, 4321}) {
            app.jdbc.execute("set session wait_timeout = " + seconds);
            assertThat(app.locks.run(KEY, this::waitTimeout)).isEqualTo(50);
            assertThat(waitTimeout()).isEqualTo(seconds);
        }
    }

    private void assertLocks() {
        app.locks.run(KEY, () -> {
            assertThat(holderOf(KEY)).isEqualTo(app.connectionId());
        });
        assertThat(holderOf(KEY)).isNull();
    }

    private int waitTimeout() {
        return app.jdbc.queryForObject("select @@session.wait_timeout", int.class);
    }

    private long status(String name) {
        return app.jdbc.queryForObject("show session status like '" + name + "'", (row, number) -> row.getLong(2));
    }
}
