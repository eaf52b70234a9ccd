package io.keylock.examples.reservation.demo;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The size of each race.
 *
 * @param orders how many orders are raced, one after another
 * @param callers how many callers send each order at the same moment
 */
@ConfigurationProperties("demo")
record DemoSettings(
        @DefaultValue("100") int orders, @DefaultValue("8") int callers) {

    DemoSettings {
        if (orders < 1 || callers < 2) {
            throw new IllegalArgumentException("A race needs at least 1 order and 2 callers");
        }
    }
}
