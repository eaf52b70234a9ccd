package io.keylock.torture;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.torture.client.Client;
import io.keylock.torture.client.Outcome;
import io.keylock.torture.client.Subject;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A short run that meets every kind of fault that its Java and a short lease allow. */
class TortureIT {

    @Test
    void mySqlKeepsEveryPromise() throws Exception {
        Verdict verdict = run("mysql --faults 20 --transfers 600");

        assertPassed(verdict);
    }

    @Test
    void postgreSqlKeepsEveryPromise() throws Exception {
        Verdict verdict = run("postgresql --faults 14 --transfers 400");

        assertPassed(verdict);
    }

    @Test
    void redisKeepsEveryPromise() throws Exception {
        Verdict verdict = run("redis --faults 16 --transfers 400");

        assertPassed(verdict);
    }

    @Test
    void withNoLockItFails() throws Exception {
        Verdict verdict = run("no-lock --faults 0 --transfers 300");

        assertThat(verdict.passed()).isFalse();
        assertThat(verdict.audit().lostUpdates()).isPositive();
        assertThat(verdict.audit().wrongBalances()).isPositive();
        assertThat(verdict.trace().resolve("overlaps.txt")).isNotEmptyFile();
    }

    @Test
    void aTokenThatTwoHoldersOfOneAccountHadIsAViolation() {
        try (Servers servers = new Servers(Subject.MYSQL)) {
            Journal journal = new Journal();
            journal.add(1, Outcome.ACKNOWLEDGED);
            journal.add(2, Outcome.ACKNOWLEDGED);
            servers.jdbc.update("INSERT INTO transfer VALUES (1, 0, 1, 5, 7, 7, 0, 0), (2, 1, 0, 5, 8, 9, 1, 1)");
            servers.jdbc.update("UPDATE account SET moves = 2 WHERE id < 2");
            assertThat(Audit.of(servers.jdbc, journal).isClean()).isTrue();

            servers.jdbc.update("UPDATE transfer SET payer_token = 7 WHERE id = 2");

            assertThat(Audit.of(servers.jdbc, journal).isClean()).isFalse();
        }
    }

    private static void assertPassed(Verdict verdict) {
        assertThat(verdict.passed()).as(verdict.text()).isTrue();
        assertThat(verdict.faults().injected()).containsOnlyKeys(Fault.kindsOf(verdict.plan()));
        assertThat(verdict.faults().overlapped()).isPositive();
        assertThat(verdict.journal().groups.totals()).isPositive();
        assertThat(verdict.journal().groups.mostPermitsOut()).isEqualTo(Client.PERMITS);
    }

    private static Verdict run(String command) throws Exception {
        Verdict verdict = Torture.run(
                Main.parse((command + " --short-lease --minutes 3").split(" ")), Path.of("target", "runs"), System.out);
        System.out.print(verdict.text());
        return verdict;
    }
}
