package io.keylock.mysql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.metrics.IMetricsTracker;
import io.keylock.mysql.Application.Access;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Threads that queue for one key pass the lock on, with its connection. */
class HandOverIT extends MySqlScenario {

    private static final int THREADS = 8;
    private static final int CALLS = 40;

    @ParameterizedTest
    @EnumSource(names = {"JDBC", "JPA"})
    void waitersShareOneLockAndOneConnection(Access access) throws Exception {
        Application app = application(url, 1, access);
        AtomicInteger borrows = new AtomicInteger();
        app.pool.setMetricsTrackerFactory((name, stats) -> new IMetricsTracker() {
            @Override
            public void recordConnectionAcquiredNanos(long nanos) {
                borrows.incrementAndGet();
            }
        });

        repeat(thread -> {
            app.locks.run(KEY, () -> app.transactions.run(() -> incrementOnTheLocksConnection(app)));
            assertThat(app.dataSource.callerHasConnection()).isFalse();
        });

        assertThat(committed(1)).isEqualTo(THREADS * CALLS);
        assertThat(borrows.get()).isBetween(THREADS * CALLS / 32, THREADS * CALLS - 1);
    }

    @Test
    void aWaiterInsideATransactionTakesTheLockOnItsOwnConnection() throws Exception {
        Application app = application(THREADS);

        repeat(thread -> {
            if (thread % 2 == 0) {
                app.locks.run(KEY, () -> app.transactions.run(() -> incrementOnTheLocksConnection(app)));
            } else {
                app.transactions.run(() -> app.locks.run(KEY, () -> incrementOnTheLocksConnection(app)));
            }
        });

        assertThat(committed(1)).isEqualTo(THREADS * CALLS);
    }

    @Test
    void aConnectionThatHasAnotherKeyIsNotPassedOn() throws Exception {
        Application app = application(THREADS);

        repeat(thread -> {
            Runnable call = () -> app.locks.run(KEY, () -> app.transactions.run(() -> app.increment(1)));
            if (thread > 0) {
                call.run();
                return;
            }
            app.locks.run(OTHER_KEY, () -> {
                call.run();
                assertThat(app.connectionId()).isEqualTo(holderOf(OTHER_KEY));
            });
        });

        assertThat(committed(1)).isEqualTo(THREADS * CALLS);
    }

    @Test
    void theNextHolderFindsNothingOfTheLastOnesWork() throws Exception {
        Application app = application(1);

        repeat(thread -> app.locks.run(KEY, () -> {
            try (Connection connection = app.dataSource.getConnection()) {
                assertThat(connection.getAutoCommit()).isTrue();
                connection.setAutoCommit(false);
                connection.createStatement().executeUpdate("update counter set amount = 1 where id = 1");
            } catch (SQLException failure) {
                throw new AssertionError(failure);
            }
        }));

        assertThat(committed(1)).isZero();
    }

    @Test
    void aConnectionThatBrokeAfterTheCommitIsNotPassedOn() throws Exception {
        Application app = application(1);

        repeat(thread -> app.locks.run(KEY, () -> {
            app.transactions.run(() -> incrementOnTheLocksConnection(app));
            if (thread == 0) {
                assertThatThrownBy(() -> {
                            app.jdbc.execute("kill connection_id()");
                            app.connectionId();
                        })
                        .hasCauseInstanceOf(SQLException.class);
                assertThatThrownBy(app::connectionId).hasCauseInstanceOf(SQLException.class);
            }
        }));

        assertThat(committed(1)).isEqualTo(THREADS * CALLS);
    }

    @Test
    void anotherInstanceGetsTheKeyWhileTheQueueNeverEmpties() throws Exception {
        Application busy = application(1);
        Application other = application(1);
        AtomicBoolean served = new AtomicBoolean();
        List<Future<?>> crowd = IntStream.range(0, THREADS)
                .<Future<?>>mapToObj(thread -> threads.submit(() -> {
                    while (!served.get()) {
                        busy.locks.run(KEY, () -> busy.transactions.run(() -> busy.increment(1)));
                    }
                }))
                .toList();

        try {
            until(() -> committed(1) > THREADS);
            other.locks.run(KEY, () -> other.transactions.run(() -> other.increment(2)));
        } finally {
            served.set(true);
        }

        for (Future<?> each : crowd) {
            each.get(30, SECONDS);
        }
        assertThat(committed(2)).isOne();
    }

    private void repeat(IntConsumer call) throws Exception {
        inParallel(THREADS, thread -> {
            for (int i = 0; i < CALLS; i++) {
                call.accept(thread);
            }
        });
    }

    private void incrementOnTheLocksConnection(Application app) {
        assertThat(app.jdbc.queryForObject(
                        "select is_used_lock(?) <=> connection_id()",
                        Boolean.class,
                        new LockName(schema, KEY).toString()))
                .isTrue();
        app.increment(1);
    }
}
