package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.KeyLock;
import io.keylock.KeyLockManager;
import io.keylock.spi.Grant;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** One caller's trouble stays its own. */
class BystandersIT extends RedisScenario {
    private final RedisLockBackend backend =
            RedisLockBackend.builder(client(server.port())).build();

    @Test
    void aWaiterWhoseSuccessorNeverAsksHoldsUpNobody() throws Exception {
        KeyLockManager other = direct();
        try (KeyLock held = other.acquire(KEY, LONG)) {
            assertThat(backend.acquire(Request.of(KEY, Duration.ofMillis(300)))).isNull();
        }

        other.acquire(KEY, Duration.ZERO).close();
        assertThat(isAwaited()).isFalse();
    }

    @Test
    void aFullServerKeepsItsLocksAndARefusedCallCostsOneScript() throws Exception {
        Grant grant = backend.acquire(Request.of(KEY, LONG));
        server.command("CONFIG", "SET", "maxmemory", "1");
        long before = scriptsRun();

        for (int call = 0; call < 50; call++) {
            Request request = Request.of("other:" + call, Duration.ZERO);
            assertThatThrownBy(() -> backend.acquire(request)).hasMessageContaining("maxmemory");
        }
        assertThat(scriptsRun() - before).isEqualTo(50);
        // Not counted: if the second refusal has not arrived with the first, its request is withdrawn.
        assertThat(backend.acquireFree(List.of(Request.of("other:1", LONG), Request.of("other:2", LONG))))
                .isEmpty();

        assertThat(grant.confirm()).isTrue();
        server.command("CLIENT", "PAUSE", "700");
        assertThat(grant.release()).isTrue();
    }

    @Test
    void overflowsAtEveryDepthLeaveTheBackendWorking() throws Exception {
        backend.acquire(Request.of(KEY, LONG)).release();
        Grant held = backend.acquire(Request.of("held:1", LONG));
        Request request = Request.of(KEY, Duration.ZERO);
        int[] overflows = {0};

        threads.submit(() -> fromTheBottom(() -> backend.acquire(request).release(), overflows))
                .get();
        threads.submit(() -> fromTheBottom(held::confirm, overflows)).get();

        assertThat(overflows[0]).isPositive();
        assertThat(backend.acquire(request).release()).isTrue();
        assertThat(held.release()).isTrue();
    }

    /** Tries at each depth, from the deepest, until there is room. */
    @SuppressWarnings("InfiniteRecursion")
    private static boolean fromTheBottom(Callable<Boolean> call, int[] overflows) throws Exception {
        try {
            return fromTheBottom(call, overflows);
        } catch (StackOverflowError full) {
            overflows[0]++;
            return call.call();
        }
    }
}
