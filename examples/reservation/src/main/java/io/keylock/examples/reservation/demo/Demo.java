package io.keylock.examples.reservation.demo;

import io.keylock.examples.reservation.strategy.ReservationStrategy;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Runs every strategy through every scenario. */
@Component
public class Demo {
    private final List<ReservationStrategy> strategies;
    private final Race race;
    private final DemoSettings settings;

    Demo(List<ReservationStrategy> strategies, Race race, DemoSettings settings) {
        this.strategies = strategies;
        this.race = race;
        this.settings = settings;
    }

    public Report run() throws InterruptedException {
        List<Tally> tallies = new ArrayList<>();
        for (ReservationStrategy strategy : strategies) {
            for (Scenario scenario : Scenario.values()) {
                tallies.add(race.run(strategy, scenario, settings));
            }
        }
        return new Report(settings, tallies);
    }
}
