package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.keylock.EarlierReads;
import io.keylock.InMemoryKeyLockManager;
import io.keylock.KeyLockManager;
import io.keylock.KeyLockSettings;
import io.keylock.jdbc.Database.Access;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class EarlierReadsTest extends TransactionScenario {
    @AutoClose
    private final KeyLockManager rejecting = new InMemoryKeyLockManager(
            KeyLockSettings.builder().earlierReads(EarlierReads.REJECT).build());

    @ParameterizedTest
    @EnumSource
    void warnsOnceForEachKeyTypeWithTheRemedy(Access access) {
        List<String> warnings = new ArrayList<>();
        Logger log = Logger.getLogger(KeyLockManager.class.getName());
        log.setFilter(entry -> warnings.add(entry.getMessage()));
        try (KeyLockManager warning = new InMemoryKeyLockManager()) {
            open(new Database(access)).run(() -> {
                List.of("order:1", "order:2", "user:{0}").forEach(key -> warning.run(key, () -> {}));
                locks.run("allowed:1", () -> {});
            });
        } finally {
            log.setFilter(null);
        }
        assertThat(warnings).hasSize(2).allMatch(text -> text.contains("before the transaction begins"));
        assertThat(warnings.get(1)).contains("'user:{0}'");
    }

    @ParameterizedTest
    @EnumSource
    void rejectsAKeyFirstTakenInATransactionButNotOneTakenBeforeIt(Access access) {
        open(new Database(access));
        rejecting.run(
                "before",
                () -> transactions.run(() -> {
                    rejecting.run("before", () -> db.increment(1));
                    assertThatIllegalStateException()
                            .isThrownBy(() -> rejecting.run("inside", () -> db.increment(1)))
                            .withMessageContaining("earlier-reads");
                }));
        assertThat(db.committed(1)).isOne();
        assertThat(rejecting.heldKeys()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void acceptsReadCommittedWithNoEntitiesAndAnAfterCommitListener(Access access) {
        open(new Database(access));
        TransactionTemplate readCommitted = new TransactionTemplate(db.transactionManager);
        readCommitted.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        readCommitted.executeWithoutResult(status -> {
            rejecting.run("k", () -> db.increment(1));
            afterCompletion(() -> rejecting.run("k", () -> transactions.run(() -> db.increment(1))));
        });
        assertThat(db.committed(1)).isEqualTo(2);
    }

    @Test
    void rejectsOpenInViewOnlyOnceItHasEntities() {
        open(new Database(Access.JPA));
        db.openInView(() -> {
            rejecting.run("k", () -> transactions.run(() -> db.increment(1)));
            assertThat(rejecting.heldKeys()).isEmpty();
            assertThatIllegalStateException()
                    .isThrownBy(() -> rejecting.run("k", () -> {}))
                    .withMessageContaining("spring.jpa.open-in-view=false");
        });
    }
}
