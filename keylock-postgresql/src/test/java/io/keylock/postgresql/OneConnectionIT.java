package io.keylock.postgresql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLock;
import io.keylock.postgresql.PostgreSqlLockBackend.Pooler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the contract asks of one call, with a pool of one. */
class OneConnectionIT extends Scenario {
    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "jpa", "no autocommit"})
    void keysLastUntilTheirTransactionsHaveEnded(String access) {
        Application application = application(access);

        application.inTransaction(() -> {
            application.locks.run(KEY, application::increment);
            assertThat(locks(true)).isOne();
        });
        assertThat(locks(true)).isZero();
        application.locks.run(KEY, () -> {
            application.inTransaction(application::increment);
            application.transactions.executeWithoutResult(status -> {
                application.locks.run(OTHER_KEY, application::increment);
                assertThat(locks(true)).isEqualTo(2);
                status.setRollbackOnly();
            });
            assertThat(locks(true)).isOne();
            application.locks.run(OTHER_KEY, () -> application.inTransaction(application::increment));
        });

        assertThat(committed()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "jpa", "no autocommit"})
    void callersThatBeginWithKeysAndWithTheTransactionShareTheConnection(String access) throws Exception {
        List<Future<?>> running = new ArrayList<>();
        for (Application application : List.of(application(access), application(access))) {
            List<Runnable> calls = List.of(
                    () -> application.locks.run(KEY, () -> application.inTransaction(application::increment)),
                    () -> application.inTransaction(() -> application.locks.run(KEY, application::increment)),
                    () -> {
                        try (KeyLock both = application.locks.acquireAll(List.of(OTHER_KEY, KEY), LONG)) {
                            application.inTransaction(application::increment);
                        }
                    });
            for (Runnable call : calls) {
                running.add(threads.submit(() -> {
                    for (int i = 0; i < 10; i++) {
                        call.run();
                    }
                }));
            }
        }
        for (Future<?> each : running) {
            each.get(60, SECONDS);
        }

        assertThat(committed()).isEqualTo(60);
    }

    private Application application(String access) {
        Application application = new Application(URL, Pooler.NONE, pool -> {
            pool.setAutoCommit(!access.equals("no autocommit"));
            pool.setConnectionTimeout(LONG.toMillis());
        });
        if (access.equals("jpa")) {
            application.useJpa();
        }
        return application;
    }
}
