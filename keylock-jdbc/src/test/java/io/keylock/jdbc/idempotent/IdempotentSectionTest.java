package io.keylock.jdbc.idempotent;

import java.util.UUID;
import org.junit.jupiter.api.Nested;

class IdempotentSectionTest {

    @Nested
    class ReadCommitted extends OnH2 {
        ReadCommitted() {
            pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID());
        }
    }

    @Nested
    class RepeatableReadInMySqlMode extends OnH2 {
        RepeatableReadInMySqlMode() {
            pool.setJdbcUrl("jdbc:h2:mem:" + UUID.randomUUID() + ";MODE=MySQL");
            pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        }
    }

    abstract static class OnH2 extends IdempotentSectionContract {
        @Override
        String script() {
            return "schema-h2.sql";
        }

        @Override
        int blockedInDatabase() {
            return count("information_schema.sessions where executing_statement like 'INSERT INTO keylock%'");
        }
    }
}
