package io.keylock.release.sidebyside;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.LockSpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MySqlBesideTheLastRelease extends Exclusion {

    /** The limit behind the changelog's advice to upgrade every instance before using these modes. */
    @ParameterizedTest
    @MethodSource("modes")
    void theReleasedInstanceCannotSeeReadersOrPermits(LockSpec spec) {
        assertThat(releasedGetsInBeside(spec)).isTrue();
    }
}
