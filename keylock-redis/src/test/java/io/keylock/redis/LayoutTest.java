package io.keylock.redis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LayoutTest {

    /** Computed from the documented format by another implementation. A release that changes one excludes no earlier one. */
    @Test
    void formatOneNeverChanges() {
        Layout shop = new Layout("shop");

        assertThat(shop.keyOf("order:1")).isEqualTo("shop:lock:order:{e0e50504dff3c466a63c630a8b76f13a}");
        assertThat(shop.keyOf("Order:1")).isEqualTo("shop:lock:Order:{63abc3d21275f0d97603d751a43c2d60}");
        assertThat(shop.keyOf("주문 😀")).isEqualTo("shop:lock:untyped:{b29469dce980fbb4edc8d0d0e1f5162b}");
        assertThat(shop.keyOf("a:\ud800")).isEqualTo("shop:lock:a:{cdce409a76ce19f2b5ddf79879f9c69f}");
        assertThat(shop.keyOf("t".repeat(100) + ":1")).startsWith("shop:lock:" + "t".repeat(64) + ":{");
        assertThat(shop.intervalOf("order:1")).isEqualTo("shop:interval:order:{e0e50504dff3c466a63c630a8b76f13a}");
        assertThat(shop.channelOf("id")).isEqualTo("shop:wake:id");
        assertThat(new RunPosition(1_800_000_000_000_000L, 0, 3).fencingToken()).isEqualTo(460_800_000_000_000_003L);
    }
}
