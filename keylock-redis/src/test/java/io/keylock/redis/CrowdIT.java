package io.keylock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Many readers of one instance. */
class CrowdIT extends RedisScenario {
    private static final LockSpec READ = LockSpec.of(KEY).shared().waitAtMost(LONG);

    @Test
    void aCrowdKeepsTheLineShortAndAllOfItGoesIn() throws Exception {
        int crowd = 100;
        KeyLockManager readers = direct();
        KeyLock writer = direct().acquire(KEY, LONG);
        CountDownLatch inside = new CountDownLatch(crowd);
        List<Future<Boolean>> calls = Stream.generate(() -> threads.submit(() -> {
                    KeyLock reader = readers.acquire(READ);
                    try (reader) {
                        inside.countDown();
                        return inside.await(30, SECONDS);
                    }
                }))
                .limit(crowd)
                .toList();
        until(() -> scriptsRun() > 3L * crowd && places() >= Askers.MOST_IN_LINE);

        assertThat(places()).isEqualTo(Askers.MOST_IN_LINE);
        writer.close();
        for (Future<Boolean> call : calls) {
            assertThat(call.get(30, SECONDS)).isTrue();
        }
        assertThat(isOwned() || isAwaited()).isFalse();
    }

    @Test
    void aReaderOutlastsItsFirstLease() {
        KeyLockManager readers = linked(SHORT_LEASE);

        KeyLock reader = readers.acquire(READ);
        try (reader) {
            long first = Long.parseLong(server.command("HGET", HASH, "until"));
            until(() -> Long.parseLong(server.command("HGET", HASH, "until")) > first + SHORT_LEASE.toMillis());
            assertThat(direct().tryAcquire(KEY, Duration.ZERO)).isEmpty();
            readers.ensureHeld(KEY);
        }
    }

    private int places() {
        return server.command("HGET", HASH, "queue").split(":wake:", -1).length - 1;
    }
}
