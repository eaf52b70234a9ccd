package io.keylock.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.keylock.KeyLockSetupException;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import io.keylock.spi.Intervals;
import io.keylock.spi.Intervals.Reading;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class IntervalTableIT extends Scenario {
    @ParameterizedTest
    @CsvSource({"NONE, true", "NONE, false", "TRANSACTION, true", "TRANSACTION, false"})
    void onAPoolOfOneTheTimeIsCommittedBeforeAReadOnlyTransaction(Pooler pooler, boolean autoCommit) throws Exception {
        Application application = new Application(URL, pooler, pool -> pool.setAutoCommit(autoCommit));
        application.transactions.setIsolationLevelName("ISOLATION_REPEATABLE_READ");
        application.transactions.setReadOnly(true);
        Intervals intervals = intervalsOf(application);
        Reading seen = intervals.read(KEY);

        application.inTransaction(() -> application.locks.run(KEY, () -> {
            advance(intervals, seen);
            assertThat(stored()).isEqualTo(seen.now() + 1);
            assertThat(locks(true)).isOne();
            assertThat(application.show("transaction_isolation")).isEqualTo("repeatable read");
            assertThat(application.show("transaction_read_only")).isEqualTo("on");
        }));

        assertThat(seen.now()).isCloseTo(System.currentTimeMillis(), within(600_000L));
    }

    @ParameterizedTest
    @CsvSource({"NONE, true", "NONE, false", "TRANSACTION, true", "TRANSACTION, false"})
    void aRollbackDoesNotUndoTheTime(Pooler pooler, boolean keyFirst) throws Exception {
        Application application = new Application(URL, pooler, pool -> pool.setMaximumPoolSize(keyFirst ? 1 : 2));
        Intervals intervals = intervalsOf(application);
        Reading seen = intervals.read(KEY);
        Runnable failing = () -> application.inTransaction(() -> {
            application.increment();
            if (!keyFirst) {
                application.locks.run(KEY, () -> advance(intervals, seen));
            }
            throw new IllegalStateException("the body");
        });
        Runnable locked = () -> {
            advance(intervals, seen);
            failing.run();
        };

        assertThatThrownBy(keyFirst ? () -> application.locks.run(KEY, locked) : failing::run)
                .hasMessage("the body");

        assertThat(committed()).isZero();
        assertThat(stored()).isEqualTo(seen.now() + 1);
    }

    @Test
    void aMissingTableIsReportedWithItsScript() {
        observer.execute("drop table keylock_interval");

        assertThatThrownBy(() -> intervalsOf(application()))
                .isInstanceOf(KeyLockSetupException.class)
                .hasMessageContaining("io/keylock/jdbc/interval/schema-postgresql.sql");
    }

    @Test
    void oldRowsArePurgedAndOneThatWasSeenMayStillBeAdvanced() throws Exception {
        for (int i = 0; i < 40; i++) {
            observer.update("insert into keylock_interval values (?, 5)", "old" + i);
        }
        observer.update("insert into keylock_interval values ('recent', ?)", System.currentTimeMillis() - 60_000);
        Intervals intervals = intervalsOf(application());

        intervals.read(KEY);
        long now = intervals.read(KEY).now();

        assertThat(observer.queryForList("select key_digest from keylock_interval", String.class))
                .containsExactly("recent");
        assertThat(intervals.advance(KEY, new Reading(5, now), now + 1)).isTrue();
        assertThat(intervals.advance(KEY, new Reading(5, now), now + 2)).isFalse();
        assertThat(intervals.advance(KEY, new Reading(Intervals.NONE, now), now + 2))
                .isFalse();
        assertThat(intervals.advance(KEY, new Reading(now + 1, now), now + 3)).isTrue();
        assertThat(intervals.read(KEY).notBefore()).isEqualTo(now + 3);
    }

    @BeforeEach
    void createTable() {
        observer.execute("drop table if exists keylock_interval");
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/interval/schema-postgresql.sql"))
                .execute(observer.getDataSource());
    }

    private static void advance(Intervals intervals, Reading seen) {
        assertThatCode(() ->
                        assertThat(intervals.advance(KEY, seen, seen.now() + 1)).isTrue())
                .doesNotThrowAnyException();
    }

    private long stored() {
        return observer.queryForObject("select not_before from keylock_interval", long.class);
    }

    private static Intervals intervalsOf(Application application) {
        return application.backend.intervals();
    }
}
