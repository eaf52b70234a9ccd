package io.keylock.release.sidebyside;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.LockSpec;
import io.keylock.testkit.server.RedisServer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RedisBesideTheLastRelease extends Exclusion {

    @Override
    String redisAddress() {
        return RedisServer.shared().address();
    }

    @ParameterizedTest
    @MethodSource("modes")
    void theReleasedInstanceWaitsForReadersAndPermits(LockSpec spec) {
        assertThat(releasedGetsInBeside(spec)).isFalse();
        assertThat(released.tryTake(ORDER)).isTrue();
    }

    @Override
    void checkTurns() {
        assertThat(today.jdbc.queryForList("select token from turn order by id", Long.class))
                .as("fencing tokens")
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(number("select count(*) from turn where instance = 'today' and token % 256 > 0"))
                .as("turns that were handed over without a release")
                .isPositive();
    }
}
