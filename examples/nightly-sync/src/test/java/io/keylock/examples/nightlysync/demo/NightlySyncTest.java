package io.keylock.examples.nightlysync.demo;

import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class NightlySyncTest {

    @Test
    void onlyTheProtectedJobKeepsEveryGoodRow() throws Exception {
        try (ConfigurableApplicationContext context = Nights.start("--demo.customers=200")) {
            Nights.assertOnlyTheProtectedJobKeepsEveryGoodRow(context);
        }
    }
}
