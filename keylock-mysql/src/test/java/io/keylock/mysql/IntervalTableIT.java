package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.keylock.KeyLock;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockSetupException;
import io.keylock.spi.Intervals;
import io.keylock.spi.Intervals.Reading;
import io.keylock.testkit.server.FaultProxy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class IntervalTableIT extends MySqlScenario {
    @ParameterizedTest
    @CsvSource({"true", "false"})
    void onAPoolOfOneTheTimeIsCommittedAndNoSnapshotBegins(boolean autoCommit) throws Exception {
        Application application = application(1);
        application.pool.setAutoCommit(autoCommit);
        application.pool.setConnectionInitSql("set time_zone = '+09:00'");
        Intervals intervals = intervalsOf(application);
        Reading seen = intervals.read(KEY);

        application.locks.run(KEY, () -> {
            advance(intervals, seen);
            assertThat(stored()).isEqualTo(seen.now() + 1);
            observer.update("update counter set amount = 7");
            application.transactions.run(() -> application.increment(0));
        });

        assertThat(committed(0)).isEqualTo(8);
        assertThat(seen.now()).isCloseTo(System.currentTimeMillis(), within(600_000L));
        assertThat(observer.queryForObject("select key_digest from keylock_interval", String.class))
                .isEqualTo("e0e50504dff3c466a63c630a8b76f13a");
    }

    @Test
    void theCallersTransactionNeitherUndoesTheTimeNorIsCommittedByIt() throws Exception {
        Application application = application(2);
        Intervals intervals = intervalsOf(application);
        Reading seen = intervals.read(KEY);
        Runnable failing = () -> {
            application.increment(0);
            application.locks.run(KEY, () -> advance(intervals, seen));
            throw new IllegalStateException("the body");
        };

        assertThatThrownBy(() -> application.transactions.run(failing)).hasMessage("the body");

        assertThat(committed(0)).isZero();
        assertThat(stored()).isEqualTo(seen.now() + 1);
    }

    @Test
    void aMissingTableIsReportedWithItsScript() {
        observer.execute("drop table keylock_interval");

        assertThatThrownBy(() -> intervalsOf(application(1)))
                .isInstanceOf(KeyLockSetupException.class)
                .hasMessageContaining("io/keylock/jdbc/interval/schema-mysql.sql");
    }

    @Test
    void oldRowsArePurgedAndOneThatWasSeenMayStillBeAdvanced() throws Exception {
        for (int i = 0; i < 40; i++) {
            observer.update("insert into keylock_interval values (?, 5)", "old" + i);
        }
        observer.update("insert into keylock_interval values ('recent', ?)", System.currentTimeMillis() - 60_000);
        Intervals intervals = intervalsOf(application(1));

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

    @Test
    void aSilentServerFailsTheReading() {
        try (FaultProxy link = FaultProxy.to(server.port())) {
            Application application = application(server.jdbcUrl(schema, link.port()), 1, Application.Access.JDBC);
            Intervals intervals = intervalsOf(application);
            KeyLock pinning = application.locks.acquire(KEY, LONG);
            link.blackHole();

            assertThatThrownBy(() -> intervals.read(KEY)).hasMessageContaining("did not answer");

            link.heal();
            assertThatThrownBy(pinning::close).isInstanceOf(KeyLockLostException.class);
            link.dropConnections();
        }
    }

    @BeforeEach
    void createTable() {
        observer.execute("drop table if exists keylock_interval");
        new ResourceDatabasePopulator(new ClassPathResource("io/keylock/jdbc/interval/schema-mysql.sql"))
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
        return MySqlLockBackend.builder(application.dataSource)
                .namespace("shop")
                .build()
                .intervals();
    }
}
