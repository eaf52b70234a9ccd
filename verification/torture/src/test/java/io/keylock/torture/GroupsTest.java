package io.keylock.torture;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GroupsTest {
    private final Groups groups = new Groups();

    @Test
    void aFourthPermitAtOnceIsAViolation() {
        groups.addPermit(0, 10);
        groups.addPermit(1, 10);
        groups.addPermit(2, 5);
        groups.addPermit(5, 10);
        assertThat(groups.isClean()).isTrue();

        groups.addPermit(9, 20);
        assertThat(groups.isClean()).isFalse();
    }

    @Test
    void aTotalThatIsNotZeroIsAViolation() {
        groups.addTotal(0);
        assertThat(groups.isClean()).isTrue();

        groups.addTotal(-5);
        assertThat(groups.isClean()).isFalse();
    }
}
