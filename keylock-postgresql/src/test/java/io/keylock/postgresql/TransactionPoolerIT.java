package io.keylock.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key covers one transaction. The rules are the same on a direct connection. */
class TransactionPoolerIT extends Scenario {
    String url() {
        return URL;
    }

    @Override
    Application application() {
        return application(url(), Pooler.TRANSACTION);
    }

    @ParameterizedTest
    @CsvSource({
        "DEFAULT, false, jdbc",
        "DEFAULT, true, no autocommit",
        "REPEATABLE_READ, true, jpa",
        "SERIALIZABLE, true, jdbc"
    })
    void incrementsAreExact(String level, boolean keyFirst, String access) throws Exception {
        assertIncrementsAreExact(url(), Pooler.TRANSACTION, level, keyFirst, access);
    }

    @Test
    void theSnapshotComesAfterTheKeyAtThePoolsOwnLevel() throws Exception {
        assertIncrementsAreExact(URL, Pooler.TRANSACTION, "REPEATABLE_READ", false, "pool's level");
    }

    @Test
    void theTransactionHasItsKeysAndItsCharacteristics() {
        Application application = application();
        application.transactions.setIsolationLevelName("ISOLATION_SERIALIZABLE");
        application.transactions.setReadOnly(true);

        try (KeyLock both = application.locks.acquireAll(List.of(KEY, OTHER_KEY), LONG)) {
            application.inTransaction(() -> {
                assertThat(application.show("transaction_isolation")).isEqualTo("serializable");
                assertThat(application.show("transaction_read_only")).isEqualTo("on");
                assertThat(locks(true)).isEqualTo(2);
                application.locks.ensureHeld(KEY);
            });
            assertThat(locks(true)).isZero();
        }

        assertThat(application.show("transaction_isolation")).isEqualTo("read committed");
        application.increment();
        assertThat(committed()).isOne();
    }

    @Test
    void workOutsideTheOneTransactionIsRefused() {
        Application application = application();
        KeyLock lock = application.locks.acquire(KEY, LONG);

        assertThatThrownBy(application::increment).hasStackTraceContaining("outside any");
        application.inTransaction(application::increment);
        assertThatThrownBy(application::increment).hasStackTraceContaining("has ended");
        assertThatThrownBy(() -> application.inTransaction(application::increment))
                .isInstanceOf(RuntimeException.class);
        assertThatThrownBy(() -> application.locks.acquire(OTHER_KEY, LONG)).hasStackTraceContaining("has ended");
        assertThatThrownBy(() -> application.locks.ensureHeld(KEY)).isInstanceOf(KeyLockLostException.class);

        // A loss does not fail a call whose transaction has committed.
        lock.close();
        assertThat(committed()).isOne();
    }

    @Test
    void aRollbackToASavepointBeforeTheKeyEndsTheWork() {
        Application application = application();

        assertThatThrownBy(() -> application.transactions.executeWithoutResult(status -> {
                    application.increment();
                    Object before = status.createSavepoint();
                    application.locks.run(KEY, () -> {
                        status.rollbackToSavepoint(status.createSavepoint());
                        application.increment();
                        status.rollbackToSavepoint(before);
                        application.increment();
                    });
                }))
                .hasStackTraceContaining("earlier savepoint");

        assertThat(committed()).isZero();
    }

    @Test
    void releasedKeysCountTowardsTheServersTableUntilTheTransactionEnds() {
        Application application = application();
        observer.execute("select count(pg_advisory_lock(k)) from generate_series(1, " + (mostLocks() - 20) + ") k");

        assertThatThrownBy(() -> application.locks.run(KEY, () -> {
                    for (int i = 0; i < 100; i++) {
                        application.locks.run("item:" + i, () -> {});
                    }
                }))
                .hasStackTraceContaining("max_locks_per_transaction");

        application.locks.acquire(KEY, LONG).close();
    }

    @Test
    void aCommitThatFailsStrandsNoLock() {
        Application application = application();
        observer.execute("alter table counter add unique (amount) deferrable initially deferred");

        assertThatThrownBy(() -> application.locks.run(
                        KEY,
                        () -> application.inTransaction(
                                () -> application.jdbc.update("insert into counter values (1, 0)"))))
                .hasStackTraceContaining("duplicate key");

        assertThat(locks(true)).isZero();
    }

    @Test
    void aTimeoutOrAnUnusedKeyLeavesNoTransactionOpen() {
        Application application = application();
        holdOutside(lockOf(KEY).number());

        assertThatThrownBy(() -> application.locks.acquire(KEY, Duration.ofMillis(150)))
                .isInstanceOf(KeyLockTimeoutException.class);
        application.locks.run(OTHER_KEY, () -> assertThat(locks(true)).isEqualTo(2));

        assertThat(locks(true)).isOne();
        application.increment();
        assertThat(committed()).isOne();
    }
}
