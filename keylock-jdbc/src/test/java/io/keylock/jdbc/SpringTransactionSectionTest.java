package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.jdbc.Database.Access;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class SpringTransactionSectionTest extends TransactionScenario {
    private final RuntimeException failure = new IllegalStateException("the body's own");

    @ParameterizedTest
    @EnumSource
    void joinsTheCallersTransactionAndRollsBackWithIt(Access access) {
        open(new Database(access));
        Runnable outer = () -> {
            transactions.run(() -> db.increment(1));
            throw failure;
        };
        assertThatThrownBy(() -> transactions.run(outer)).isSameAs(failure);
        assertThat(db.committed(1)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void followsItsDefinitionAndNeverFlushesAReadOnlyTransaction(Access access) {
        open(new Database(access));
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        definition.setReadOnly(true);
        boolean readOnly = new SpringTransactionSection(db.transactionManager, definition)
                .withRetry(DeadlockRetry.builder().build())
                .run(() -> {
                    if (access == Access.JPA) {
                        db.increment(1);
                    }
                    return TransactionSynchronizationManager.isCurrentTransactionReadOnly();
                });
        assertThat(readOnly).isTrue();
        assertThat(db.committed(1)).isZero();
    }

    @Test
    void aFailedRollbackDoesNotHideTheBodysException() {
        open(new Database(Access.JDBC));
        Runnable body = () -> {
            db.jdbc.execute("shutdown immediately");
            throw failure;
        };
        assertThatThrownBy(() -> transactions.run(body)).isSameAs(failure);
        assertThat(failure.getSuppressed()).hasSize(1);
    }

    @Test
    void installsTheListenerOnce() {
        open(new Database(Access.JDBC));
        KeyLockTransactionListener.addTo(db.transactionManager);
        assertThat(db.transactionManager.getTransactionExecutionListeners()).hasSize(1);
    }
}
