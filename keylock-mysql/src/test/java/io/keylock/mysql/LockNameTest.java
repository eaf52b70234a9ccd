package io.keylock.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.jdbc.dialect.MySqlGate;
import io.keylock.jdbc.transaction.GuardName;
import io.keylock.spi.LockMode;
import org.junit.jupiter.api.Test;

class LockNameTest {

    /** Computed from the documented format by another implementation. A release that changes one excludes no earlier one. */
    @Test
    void formatOneNeverChanges() {
        assertName("shop", "order:1", "kl:order:e0e50504dff3c466a63c630a8b76f13a");
        assertName("shop", "Order:1", "kl:order:63abc3d21275f0d97603d751a43c2d60");
        assertName("shopo", "rder:1", "kl:rder:244eed276bdf32b877ac19dbddfc0771");
        assertName("shop", "주문 😀", "kl:untyped:b29469dce980fbb4edc8d0d0e1f5162b");
        assertName("shop", "a:\ud800", "kl:a:cdce409a76ce19f2b5ddf79879f9c69f");
        assertName("shop", "a:?", "kl:a:9547eeac2b0158c45b564527627a920c");
        assertName("shop", "a:' OR 1=1 -- \0x", "kl:a:51cec9f3d6945fc8aed28eddb1f289d0");
        assertName(
                "상점",
                "USER_CONSENT_SCHEDULE_IDENTIFIER:7",
                "kl:user_consent_schedule_identi:04fd0b0749a5c60a7be318731fcce0a4");
    }

    @Test
    void theSlotsOfFormatOneNeverChange() {
        MySqlGate gate = new MySqlGate(new LockName("shop", "order:1").toString());
        assertThat(MySqlGate.SLOTS).isEqualTo(16);
        assertThat(MySqlGate.slotsOf(new LockMode(2)).mapToObj(gate::slot))
                .containsExactly("kl:e0e50504dff3c466:0", "kl:e0e50504dff3c466:1");
        assertThat(MySqlGate.slotsOf(LockMode.SHARED).mapToObj(gate::slot))
                .startsWith("kl:e0e50504dff3c466:f", "kl:e0e50504dff3c466:e");
        assertThat(new MySqlGate(GuardName.of("shop", "keylock", "Order:42")).slot(10))
                .isEqualTo("kg:eb916eb20d2deaa4:a");
    }

    @Test
    void theLongestKeyAndTypeFitTheServersLimit() {
        assertThat(new LockName("n".repeat(500), "T".repeat(4000) + ":가").toString())
                .hasSize(64)
                .matches("[a-z0-9_.:-]+");
    }

    private static void assertName(String namespace, String key, String name) {
        assertThat(new LockName(namespace, key)).hasToString(name);
    }
}
