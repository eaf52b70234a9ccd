package io.keylock.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLockSetupException;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import io.keylock.testkit.server.PgBouncer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Behind a real PgBouncer. The Maven profile {@code pgbouncer} runs it. */
class PgBouncerIT extends TransactionPoolerIT {
    private static final PgBouncer TRANSACTIONS = PgBouncer.before(SERVER, "transaction");
    private static final PgBouncer SESSIONS = PgBouncer.before(SERVER, "session");

    @AfterAll
    static void stop() {
        TRANSACTIONS.close();
        SESSIONS.close();
    }

    @Override
    String url() {
        return TRANSACTIONS.jdbcUrl(DATABASE);
    }

    @Test
    void aPoolerThatWasNotNamedIsRefused() {
        Application application = application(url(), Pooler.NONE);

        assertThatThrownBy(application.backend::verify).isInstanceOf(KeyLockSetupException.class);
        assertThatThrownBy(() -> application.locks.run(KEY, application::increment))
                .hasRootCauseInstanceOf(KeyLockSetupException.class)
                .hasMessageContaining("keylock.postgresql.pooler=transaction");
        assertThat(committed()).isZero();
    }

    @Test
    void sessionModeLocksAsADirectConnectionDoes() throws Exception {
        assertIncrementsAreExact(SESSIONS.jdbcUrl(DATABASE), Pooler.SESSION, "REPEATABLE_READ", true, "jdbc");
    }
}
