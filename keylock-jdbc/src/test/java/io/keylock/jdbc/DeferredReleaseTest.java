package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.keylock.KeyLockDeadlockException;
import io.keylock.jdbc.Database.Access;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.batch.support.transaction.ResourcelessTransactionManager;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class DeferredReleaseTest extends TransactionScenario {

    @ParameterizedTest
    @EnumSource
    void keepsTheKeyThroughTheCommitAndFreesItBeforeAfterCommitListeners(Access access) {
        List<String> seen = new ArrayList<>();
        open(new Database(access)).run(() -> {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCompletion() {
                    seen.add(db.committed(1) + " " + locks.isHeldByCurrentThread("k"));
                }
            });
            afterCompletion(() -> seen.add(db.committed(1) + " " + locks.isHeldByCurrentThread("k")));
            locks.run("k", () -> db.increment(1));
        });
        assertThat(seen).containsExactly("0 true", "1 false");
    }

    @ParameterizedTest
    @EnumSource
    void keepsTheKeyUnderATransactionManagerThatKeyLockWasNeverGiven(Access access) {
        open(new Database(access));
        new TransactionTemplate(db.newTransactionManager()).executeWithoutResult(status -> {
            locks.run("k", () -> db.increment(1));
            assertThat(locks.isHeldByCurrentThread("k")).isTrue();
            status.setRollbackOnly();
        });
        assertThat(locks.isHeldByCurrentThread("k")).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void defersEachReleaseToTheTransactionCurrentAtThatMoment(Access access) {
        open(new Database(access)).run(() -> {
            locks.run("outer", () -> {});
            section(PROPAGATION_REQUIRES_NEW).run(() -> locks.run("inner", () -> {}));
            section(PROPAGATION_NOT_SUPPORTED).run(() -> {
                locks.run("none", () -> {});
                assertThat(locks.isHeldByCurrentThread("none")).isFalse();
            });
            locks.run("later", () -> {});
            assertThat(locks.heldKeys()).extracting("key").containsExactlyInAnyOrder("outer", "later");
        });
    }

    @ParameterizedTest
    @EnumSource
    void refusesANewTransactionInASectionThatFollowsUncommittedWorkOnItsKey(Access access) {
        open(new Database(access)).run(() -> {
            locks.run("k", () -> db.increment(1));
            assertThatThrownBy(() -> locks.run(
                            "k", () -> section(PROPAGATION_REQUIRES_NEW).run(() -> db.increment(1))))
                    .isInstanceOfSatisfying(
                            KeyLockDeadlockException.class,
                            refusal -> assertThat(refusal.isCycle()).isFalse())
                    .hasMessageContaining("REQUIRES_NEW");
            locks.run("k", () -> db.increment(1));
        });
        assertThat(db.committed(1)).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void refusesItAlsoWhenAnEarlierSectionHadItsOwnTransaction(Access access) {
        Runnable own =
                () -> locks.run("k", () -> section(PROPAGATION_REQUIRES_NEW).run(() -> db.increment(1)));
        open(new Database(access)).run(() -> {
            own.run();
            locks.run("k", () -> db.increment(1));
            assertThatThrownBy(own::run).isInstanceOf(KeyLockDeadlockException.class);
        });
        assertThat(db.committed(1)).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void keepsTheKeyForAnOuterTransactionOnAnotherDatabase(Access access) {
        try (Database second = new Database(Access.JDBC)) {
            SpringTransactionSection elsewhere = new SpringTransactionSection(second.transactionManager);
            open(new Database(access)).run(() -> {
                elsewhere.run(() -> locks.run("k", () -> db.increment(1)));
                assertThat(locks.isHeldByCurrentThread("k")).isTrue();
                elsewhere.run(() -> locks.run("k", () -> db.increment(1)));
                locks.run("k", () -> elsewhere.run(() -> second.increment(1)));
            });
            assertThat(db.committed(1)).isEqualTo(2);
            assertThat(second.committed(1)).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void allowsSectionsThatEachRunTheirOwnTransactionInsideAnOuterOne(Access access) {
        open(new Database(access)).run(() -> {
            for (int i = 0; i < 3; i++) {
                locks.run("k", () -> section(PROPAGATION_REQUIRES_NEW).run(() -> db.increment(1)));
            }
        });
        assertThat(db.committed(1)).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource
    void doesNotKeepKeysForAResourcelessStepButDoesForARealTransactionInIt(Access access) {
        open(new Database(access));
        ResourcelessTransactionManager known = new ResourcelessTransactionManager();
        KeyLockTransactionListener.addTo(known);
        for (ResourcelessTransactionManager step : List.of(known, new ResourcelessTransactionManager())) {
            new TransactionTemplate(step).executeWithoutResult(status -> {
                locks.run("k", () -> db.jdbc.update("update counter set amount = 7 where id = 2"));
                assertThat(locks.heldKeys()).isEmpty();
            });
            new TransactionTemplate(step).executeWithoutResult(status -> {
                transactions.run(() -> {
                    locks.run("k", () -> db.increment(1));
                    assertThat(locks.isHeldByCurrentThread("k")).isTrue();
                });
                assertThat(locks.heldKeys()).isEmpty();
            });
        }
        assertThat(db.committed(1)).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void commitsWorkFromAnAfterCommitListenerBeforeGivingItsKeyBack(Access access) {
        List<Integer> committedUnderTheLock = new ArrayList<>();
        Runnable listener = () -> locks.run("k", () -> {
            transactions.run(() -> db.increment(2));
            committedUnderTheLock.add(db.committed(2));
        });
        open(new Database(access)).run(() -> {
            locks.run("k", () -> db.increment(1));
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    listener.run();
                }
            });
            afterCompletion(listener);
            afterCompletion(listener);
        });
        assertThat(committedUnderTheLock).containsExactly(1, 2, 3);
    }

    @ParameterizedTest
    @EnumSource
    void freesTheKeyWhenASynchronizationBreaksTheCommit(Access access) {
        open(new Database(access));
        // Without this JPA leaks its transaction, and JDBC commits it as it turns autocommit back on.
        db.transactionManager.setRollbackOnCommitFailure(access == Access.JPA);
        assertThatThrownBy(() -> transactions.run(() -> {
                    locks.run("k", () -> db.increment(1));
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            throw new TransactionSystemException("no");
                        }
                    });
                }))
                .hasMessage("no");
        assertThat(db.committed(1)).isZero();
    }
}
