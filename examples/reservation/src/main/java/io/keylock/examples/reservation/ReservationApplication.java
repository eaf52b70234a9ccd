package io.keylock.examples.reservation;

import io.keylock.KeyLockManager;
import io.keylock.examples.reservation.demo.Demo;
import io.keylock.examples.reservation.demo.Report;
import io.keylock.examples.servers.ThrowAwayMySql;
import io.keylock.examples.servers.ThrowAwayPostgreSql;
import io.keylock.examples.servers.ThrowAwayRedis;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.boot.web.context.WebServerApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/**
 * Runs the demo on an embedded database, or on a server with the profile {@code mysql} or {@code postgresql}; the
 * profile {@code redis} moves only the locks.
 * With the profile {@code serve} it serves HTTP instead, until it is stopped. The exit status is 1 if a
 * strategy that should keep the rules broke one, and 2 if the application could not start.
 */
@SpringBootApplication
@ConfigurationPropertiesScan
@Import({ThrowAwayMySql.class, ThrowAwayPostgreSql.class, ThrowAwayRedis.class})
public class ReservationApplication {

    public static void main(String[] args) throws InterruptedException {
        ConfigurableApplicationContext context =
                new ReservationCommand().startOrExit(ReservationApplication.class, args);
        if (context instanceof WebServerApplicationContext served) {
            System.out.println("Serving on port " + served.getWebServer().getPort() + ".");
        } else {
            System.exit(demo(context));
        }
    }

    private static int demo(ConfigurableApplicationContext context) throws InterruptedException {
        try (context) {
            System.out.println("Locks: " + context.getBean(KeyLockManager.class) + ".");
            Report report = context.getBean(Demo.class).run();
            System.out.print(report.text());
            return report.passed() ? 0 : 1;
        }
    }
}
