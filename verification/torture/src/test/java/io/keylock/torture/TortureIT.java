package io.keylock.torture;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Outcome;
import io.keylock.torture.client.Subject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A short run that meets every kind of fault. */
class TortureIT {

    @Test
    void mySqlKeepsEveryPromise() throws Exception {
        Verdict verdict = run("mysql --faults 25 --transfers 3000");

        assertPassed(verdict);
        assertThat(verdict.injected()).hasSize(Fault.values().length - 2);
    }

    @Test
    void postgreSqlKeepsEveryPromise() throws Exception {
        Verdict verdict = run("postgresql --faults 12 --transfers 1500");

        assertPassed(verdict);
        assertThat(verdict.injected()).hasSize(Fault.values().length - 2);
    }

    @Test
    void redisKeepsEveryPromise() throws Exception {
        Verdict verdict = run("redis --faults 16 --transfers 2000");

        assertPassed(verdict);
        assertThat(verdict.injected()).hasSize(Fault.values().length);
    }

    @Test
    void withNoLockItFails() throws Exception {
        Verdict verdict = run("no-lock --faults 0 --transfers 300");

        assertThat(verdict.passed()).isFalse();
        assertThat(verdict.audit().lostUpdates()).isPositive();
        assertThat(verdict.audit().wrongBalances()).isPositive();
    }

    @Test
    void aTokenThatTwoHoldersOfOneAccountHadIsAViolation() {
        try (Servers servers = new Servers(Subject.MYSQL)) {
            Journal journal = new Journal();
            journal.add(1, Outcome.ACKNOWLEDGED);
            journal.add(2, Outcome.ACKNOWLEDGED);
            servers.jdbc.update("INSERT INTO transfer VALUES (1, 0, 1, 5, 7, 7), (2, 1, 0, 5, 8, 9)");
            servers.jdbc.update("UPDATE account SET moves = 2 WHERE id < 2");
            assertThat(Audit.of(servers.jdbc, journal).isClean()).isTrue();

            servers.jdbc.update("UPDATE transfer SET payer_token = 7 WHERE id = 2");

            assertThat(Audit.of(servers.jdbc, journal).isClean()).isFalse();
        }
    }

    private static void assertPassed(Verdict verdict) {
        assertThat(verdict.passed()).as(verdict.text()).isTrue();
        assertThat(verdict.journal().groups.totals()).isPositive();
        assertThat(verdict.journal().groups.mostPermitsOut()).isEqualTo(Client.PERMITS);
    }

    private static Verdict run(String command) throws Exception {
        Verdict verdict =
                Torture.run(Main.parse((command + " --minutes 3").split(" ")), Path.of("target", "logs"), System.out);
        System.out.print(verdict.text());
        return verdict;
    }
}
