package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockUnavailableException;
import io.keylock.mysql.Application.Access;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ServerAndNamespaceIT extends MySqlScenario {

    @Test
    void aReadOnlyServerIsRefusedWithItsReason() {
        Application app = application(1);
        app.locks.run(KEY, () -> {});
        observer.execute("set global read_only = 1");
        try {
            assertThatThrownBy(() -> app.locks.run(KEY, () -> app.increment(1)))
                    .isInstanceOf(KeyLockUnavailableException.class)
                    .hasMessageContainingAll("read-only", "primary");
        } finally {
            observer.execute("set global read_only = 0");
        }
        assertThat(committed(1)).isZero();
    }

    @Test
    void schemasOfOneServerHaveTheirOwnKeysUnlessTheyShareANamespace() {
        String otherUrl = server.jdbcUrl(server.newSchema());

        try (KeyLock held = application(1).locks.acquire(KEY, LONG)) {
            assertThat(canTake(application(otherUrl, 1, Access.JDBC), KEY)).isTrue();
            assertThat(canTake(application(otherUrl, 1, Access.JDBC, options -> options.namespace(schema)), KEY))
                    .isFalse();
            assertThat(canTake(application(url + "&databaseTerm=SCHEMA", 1, Access.JDBC), KEY))
                    .isFalse();
        }
    }

    @Test
    void theNamespaceDoesNotFollowAConnectionToAnotherSchema() {
        Application app = application(1);
        String other = server.newSchema();

        app.transactions.run(() -> app.jdbc.execute((Connection connection) -> {
            connection.setCatalog(other);
            app.locks.run(KEY, () -> assertThat(holderOf(KEY)).isNotNull());
            return null;
        }));
    }

    @Test
    void aPoolWithNoSchemaNeedsANamespace() {
        Application app = application(url.replace("/" + schema, "/"), 1, Access.JDBC);

        assertThatThrownBy(() -> app.locks.run(KEY, () -> {}))
                .isInstanceOf(KeyLockUnavailableException.class)
                .hasMessageContaining("keylock.mysql.namespace");
        assertThatThrownBy(MySqlLockBackend.builder(app.dataSource).build()::verify)
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void theConnectionsCharacterSetMergesNoKeys() {
        Application latin = application(url + "&characterEncoding=latin1", 1, Access.JDBC);

        try (KeyLock held = application(1).locks.acquireAll(List.of("name:가", "name:😀"), LONG)) {
            assertThat(canTake(latin, "name:가")).isFalse();
            assertThat(canTake(latin, "name:😀")).isFalse();
            assertThat(canTake(latin, "name:나")).isTrue();
        }
    }

    @Test
    void anUnpinnedPoolIsRefusedWithTheRemedy() {
        assertThatThrownBy(() -> MySqlLockBackend.builder(application(1).pool))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("new PinningDataSource(pool)");
    }

    private static boolean canTake(Application app, String key) {
        Optional<KeyLock> lock = app.locks.tryAcquire(key, Duration.ZERO);
        lock.ifPresent(KeyLock::close);
        return lock.isPresent();
    }
}
