package io.keylock.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import io.keylock.examples.testing.SlicesTest.Orders;
import io.keylock.testkit.server.MySqlServer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.jdbc.AutoConfigureTestDatabase;
import org.springframework.boot.test.autoconfigure.jdbc.JdbcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.transaction.TestTransaction;

/** A slice that has the backend's server locks there. */
@JdbcTest(properties = {"keylock.backend=mysql", "keylock.earlier-reads=allow"})
@AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
@Import(Orders.class)
@DirtiesContext
class SlicesIT extends SlicesTest.Slice {

    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        MySqlServer server = MySqlServer.shared();
        String url = server.jdbcUrl(server.newSchema());
        properties.add("spring.datasource.url", () -> url);
        properties.add("spring.datasource.username", server::username);
        properties.add("spring.datasource.password", server::password);
    }

    @Test
    void keepsAMySqlLockUntilTheTestsTransactionEnds(@Autowired Orders orders, @Autowired KeyLockManager locks) {
        assertThat(orders.isLocked("42")).isTrue();
        assertThat(locks.backendName()).isEqualTo("mysql");
        locks.ensureHeld("order:42");

        TestTransaction.end();
        assertThat(locks.heldKeys()).isEmpty();
    }
}
