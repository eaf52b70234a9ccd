package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class IntervalsIT extends RedisScenario {
    private static final String INTERVAL = new Layout("keylock").intervalOf(KEY);

    @Test
    void aShortPeriodHasAShortLeaseThatIsRenewed() {
        KeyLockManager locks = direct();
        KeyLock run = locks.tryAcquire(LockSpec.of(KEY).oncePer(Duration.ofSeconds(1)))
                .orElseThrow();
        try (run) {
            long firstEnd = leaseEnd();
            long notBefore = Long.parseLong(server.command("HGET", INTERVAL, "not-before"));
            assertThat(firstEnd).isLessThan(notBefore + 5_000);
            assertThat(Long.parseLong(server.command("PTTL", INTERVAL))).isBetween(1L, 7_000L);
            until(() -> leaseEnd() > firstEnd);
            locks.ensureHeld(KEY);
        }
    }

    @Test
    void aResentAdvanceSucceedsAndARivalsDoesNot() {
        ScriptClient scripts = new ScriptClient(client(server.port()), 0, Duration.ZERO);
        long next = System.currentTimeMillis() + Duration.ofDays(36_525).toMillis();
        assertThat(List.of("mine", "mine", "rival").stream()
                        .map(id -> scripts.send(
                                        Script.ADVANCE_INTERVAL,
                                        List.of(INTERVAL),
                                        key -> key,
                                        key -> List.of(id, 0, 0, next))
                                .get(0)
                                .join()))
                .containsExactly("+", "+", "-");
    }

    private long leaseEnd() {
        return Long.parseLong(server.command("HGET", HASH, "until"));
    }
}
