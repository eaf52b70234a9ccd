package io.keylock.examples.reservation;

import io.keylock.examples.reservation.demo.Demo;
import io.keylock.examples.reservation.demo.Report;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.ConfigurableApplicationContext;

/** Runs the demo on an embedded database. The exit status is 1 if a strategy that should keep the rules broke one. */
@SpringBootApplication
@ConfigurationPropertiesScan
public class ReservationApplication {

    public static void main(String[] args) throws InterruptedException {
        Report report;
        try (ConfigurableApplicationContext context = SpringApplication.run(ReservationApplication.class, args)) {
            report = context.getBean(Demo.class).run();
        }
        System.out.print(report.text());
        System.exit(report.passed() ? 0 : 1);
    }
}
