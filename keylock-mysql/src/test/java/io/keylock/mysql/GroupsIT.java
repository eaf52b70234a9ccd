package io.keylock.mysql;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockException;
import io.keylock.KeyLockLostException;
import io.keylock.KeyLockTimeoutException;
import io.keylock.LockSpec;
import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.transaction.GuardName;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** What is particular to readers and permits on MySQL. The observer plays the members of other instances. */
@SuppressWarnings("try")
class GroupsIT extends MySqlScenario {
    private static final LockSpec WRITER = LockSpec.of(KEY).waitAtMost(Duration.ofMillis(250));
    private static final LockSpec READER = WRITER.shared();

    private final MySqlGate gate = new MySqlGate(new LockName(schema, KEY).toString());
    private final MySqlGate guard = new MySqlGate(GuardName.of(schema, "", KEY));

    @Test
    void aReaderPastTheLimitWaitsForAnySlot() throws Exception {
        Application app = application(2);
        for (int i = 0; i < MySqlGate.SLOTS; i++) {
            call("get_lock(?, 0)", gate.slot(i));
        }
        assertBusy(app, READER, gate.slot(0), gate.slot(15));
        Future<?> reader =
                threads.submit(() -> app.locks.acquire(READER.waitAtMost(LONG)).close());
        until(() -> holderOf(KEY) != null);
        call("release_lock(?)", gate.slot(7));
        reader.get(30, SECONDS);
    }

    @Test
    void aWaiterThatHasTheGateLeavesNothingWhenInterrupted() {
        Application app = application(2);
        call("get_lock(?, 0)", gate.slot(0));
        for (LockSpec spec : List.of(WRITER, WRITER.permits(1))) {
            assertBusy(app, spec, gate.slot(0));
            Future<?> waiter = threads.submit(
                    () -> app.locks.acquire(spec.waitAtMost(LONG)).close());
            until(() -> holderOf(KEY) != null);
            waiter.cancel(true);
            until(() -> app.borrowed() == 0);
            assertThat(holderOf(KEY)).isNull();
        }
    }

    @Test
    void aBatchInATransactionRespectsAReader() {
        Application app = application(1);
        call("get_lock(?, 0)", gate.slot(15));
        app.transactions.run(() -> assertBusy(
                app, LockSpec.ofAll(List.of("a:1", KEY, OTHER_KEY)).waitAtMost(Duration.ZERO), gate.slot(15)));
    }

    @Test
    void aMembersGuardKeepsOutOnlyWritersAndAWritersGuardEverybody() {
        Application app = application(2);
        call("get_lock(?, 0)", guard.slot(3));
        assertBusy(app, WRITER, guard.slot(3));
        app.locks.acquire(READER).close();
        call("release_lock(?)", guard.slot(3));
        call("get_lock(?, 0)", guard.name());
        assertBusy(app, READER, guard.name());
        assertBusy(app, WRITER.permits(2), guard.name());
    }

    @Test
    void membersTransactionsOnOtherConnectionsOverlap() throws Exception {
        Application app = application(6);
        CyclicBarrier inside = new CyclicBarrier(3);
        inParallel(
                3,
                id -> inInnerTransaction(app, LockSpec.of(KEY).permits(3), () -> {
                    app.increment(id);
                    try {
                        inside.await(20, SECONDS);
                    } catch (Exception e) {
                        throw new AssertionError(e);
                    }
                }));
        assertThat(List.of(committed(0), committed(1), committed(2))).containsOnly(1);
        app.locks.acquire(WRITER).close();
    }

    @Test
    void aMembersTransactionThatOutlivesItsLockKeepsAWriterOut() {
        Application app = application(2);
        Application rival = application(1);
        assertThatThrownBy(() -> inInnerTransaction(app, READER, () -> {
                    app.increment(0);
                    observer.execute("kill " + call("is_used_lock(?)", gate.slot(15)));
                    until(() -> call("is_used_lock(?)", gate.slot(15)) == null);
                    Future<?> writer = threads.submit(() -> assertBusy(rival, WRITER, guard.slot(15)));
                    assertThat(writer).succeedsWithin(LONG);
                }))
                .isInstanceOf(KeyLockLostException.class);
        assertThat(committed(0)).isZero();
    }

    @Test
    void aTransactionWaitsForTheOtherSidesGuard() {
        Application app = application(2);
        for (LockSpec spec : List.of(WRITER, READER)) {
            String other = spec.mode().isExclusive() ? guard.slot(0) : guard.name();
            try (KeyLock held = app.locks.acquire(spec)) {
                call("get_lock(?, 0)", other);
                assertThatThrownBy(() -> app.transactions.run(() -> app.newTransactions.run(() -> app.increment(0))))
                        .isInstanceOf(KeyLockException.class)
                        .hasMessageContaining("guard");
                call("release_lock(?)", other);
            }
        }
        assertThat(committed(0)).isZero();
    }

    @Test
    void aCommitThatOutlivesItsPermitStillCounts() {
        Application app = application(1);
        call("get_lock(?, 0)", guard.slot(0));

        assertThatThrownBy(() -> incrementUnder(app, WRITER.permits(1))).hasMessageContaining("guard");
        incrementUnder(app, WRITER.permits(2));

        assertThat(committed(0)).isOne();
    }

    private static void incrementUnder(Application app, LockSpec spec) {
        try (KeyLock held = app.locks.acquire(spec)) {
            app.transactions.run(() -> app.increment(0));
        }
    }

    private static void inInnerTransaction(Application app, LockSpec spec, Runnable work) {
        try (KeyLock held = app.locks.acquire(spec)) {
            app.transactions.run(() -> app.newTransactions.run(work));
        }
    }

    private void assertBusy(Application app, LockSpec spec, String... names) {
        assertThatThrownBy(() -> app.locks.acquire(spec).close())
                .isInstanceOf(KeyLockTimeoutException.class)
                .hasMessageContainingAll(names)
                .hasMessageContaining("connection " + call("is_used_lock(?)", names[0]) + " ");
        assertThat(holderOf(KEY)).isNull();
    }

    private Long call(String function, String name) {
        return observer.queryForObject("select " + function, Long.class, name);
    }
}
